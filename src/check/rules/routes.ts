import { didYouMean } from '../../language/diagnostics.ts';
import { repeated } from '../../language/repeated.ts';
import type { At, StepSyntax } from '../../language/syntax.ts';
import { gathered } from '../../schema/lists.ts';
import type { Body } from '../body.ts';
import { guessFor, listed, refuse, report, warn } from '../findings.ts';
import { ANY_RESULT } from '../flow/exits.ts';
import type { Flow } from '../flow/flow.ts';
import { components, type Graph, reach, reversed } from '../flow/graph.ts';
import { resultsOf } from '../flow/results.ts';
import { hasRoutes, type Node, positionOf } from '../unit.ts';

const VERDICTS = ['approved', 'rejected'];

function writtenRoutes(step: StepSyntax): { name: string; at: At }[] {
  const routes = [...step.conditions, { next: step.next, nextAt: positionOf(step, 'next') }];
  return routes
    .filter(({ next }) => typeof next === 'string')
    .map(({ next, nextAt }) => ({ name: next as string, at: nextAt }));
}

/** Gives the steps that were probably meant. That no route leads to those is the same fault again. */
function checkTargets({ unit, syntax }: Body): Set<string | undefined> {
  const { places } = unit;
  const routed = syntax.damaged.steps ? [] : unit.routed;
  const meant = new Set<string | undefined>();
  for (const { name, at } of gathered(routed, ({ step }) => writtenRoutes(step))) {
    if (places.has(name)) continue;
    const guess = guessFor(unit, name, places.keys());
    const hint = didYouMean(guess) ?? 'Name a step of this workflow, or end it with "next: null".';
    refuse(unit, 'FLOW-001', at, `There is no step "${name}" to go on to.`, hint);
    meant.add(guess);
  }
  return meant;
}

function matchable(body: Body, node: Node): string[] {
  const { step } = node;
  if (step.kind === 'end') return step.when === undefined ? [] : ['skipped'];
  const results = resultsOf(body, node);
  // A caller may be ready for both verdicts, though today's callee returns with only one.
  const judges = step.gate || (step.kind === 'call' && results.some((result) => VERDICTS.includes(result)));
  return [
    ...new Set([...results, 'fail', ...(judges ? VERDICTS : []), ...(step.when === undefined ? [] : ['skipped'])]),
  ];
}

function neverHint({ kind }: StepSyntax, result: string, results: string[]): string {
  if (result === 'skipped') return 'Only a step with "when" is ever skipped.';
  if (kind === 'end') return 'An "end" step ends the workflow. Remove the condition.';
  if (kind === 'parallel' || kind === 'for_each') {
    return 'A fan-out has no verdict. Give its items "returns", and route on their values with a "decide" step.';
  }
  return `Its results are: ${listed(results)}.`;
}

function checkConditions(body: Body, node: Node): void {
  const { step } = node;
  if (step.conditions.length === 0) return;
  for (const { result, at } of repeated(step.conditions, (condition) => condition.result)) {
    refuse(
      body.unit,
      'FLOW-004',
      at,
      `${step.name} has two conditions for "${result}".`,
      'Only the first could match. Remove one.',
    );
  }
  const results = matchable(body, node);
  if (step.damaged || results.includes(ANY_RESULT)) return;
  for (const { result, at } of step.conditions) {
    if (result === 'default' || result === 'exhausted' || results.includes(result)) continue;
    const message = `The result of ${step.name} is never "${result}", so this condition cannot match.`;
    refuse(body.unit, 'FLOW-006', at, message, neverHint(step, result, results));
  }
}

function checkReach({ unit }: Body, graph: Graph, meant: Set<string | undefined>): void {
  const isReached = new Set(reach(graph, 0));
  for (const [place, { step }] of unit.steps.entries()) {
    if (isReached.has(place) || meant.has(step.name)) continue;
    warn(unit, 'FLOW-002', step.at.name, `No route leads to ${step.name}.`, 'Name it in a "next", or remove it.');
  }
}

function checkEnding({ unit }: Body, graph: Graph): void {
  const canEnd = reach(reversed(graph), unit.steps.length);
  if (canEnd.length === graph.size) return;
  const ending = new Set(canEnd);
  const trap = components(graph).findLast(([place]) => !ending.has(place as number));
  const step = trap && unit.steps[trap.reduce((a, b) => Math.min(a, b))]?.step;
  if (!step) return;
  report(unit, {
    code: 'FLOW-005',
    severity: ending.has(0) ? 'warning' : 'error',
    at: step.at.name,
    message: `Once it reaches ${step.name}, the workflow has no way to end.`,
    hint: 'Add a route with "next: null", or leave the loop with "on_result: exhausted".',
  });
}

function fallsThrough(step: StepSyntax): boolean {
  return !hasRoutes(step) && (step.kind !== 'end' || step.when !== undefined);
}

/** The steps of one branch of a choice run on, with no route written, into the start of another. */
function checkBranches({ unit }: Body, { places }: Flow): void {
  if (unit.routed.every(({ step }) => step.conditions.length === 0)) return;
  const steps = unit.steps.map(({ step }) => step);
  const runStarts: number[] = [];
  for (const place of steps.keys()) {
    const above = steps[place - 1];
    runStarts.push(above && fallsThrough(above) ? (runStarts[place - 1] as number) : place);
  }
  for (const [place, step] of steps.entries()) {
    if (step.conditions.length === 0) continue;
    const targets = new Set(writtenRoutes(step).map(({ name }) => places.get(name) ?? -1));
    const starts = [...targets].filter((start) => start > place).sort((a, b) => a - b);
    for (const [index, start] of starts.entries()) {
      if ((starts[index - 1] ?? -1) < (runStarts[start] as number)) continue;
      const [from, into] = [steps[start - 1], steps[start]] as [StepSyntax, StepSyntax];
      const message = `${from.name} is in one branch of ${step.name}, and falls into ${into.name}, which starts another.`;
      warn(
        unit,
        'FLOW-007',
        from.at.name,
        message,
        `Give it "next: null" to end there, or "next: ${into.name}" if that is meant.`,
      );
    }
  }
}

export function checkRoutes(body: Body, flow: Flow): void {
  const meant = checkTargets(body);
  body.unit.routed.forEach((node) => checkConditions(body, node));
  if (body.syntax.damaged.anywhere) return;
  if (!flow.runsDown && body.unit.places.size === body.unit.steps.length) {
    checkReach(body, flow.graph(), meant);
    checkEnding(body, flow.graph());
  }
  checkBranches(body, flow);
}
