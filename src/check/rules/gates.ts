import type { StepSyntax } from '../../language/syntax.ts';
import { conditionFor, routeWhenApproved, type Target } from '../../program/routes.ts';
import { typesOf } from '../../schema/shape.ts';
import type { Body } from '../body.ts';
import { refuse } from '../findings.ts';
import { hasGateAfter } from '../flow/exits.ts';
import type { Flow } from '../flow/flow.ts';
import { dominance, reach } from '../flow/graph.ts';
import { type Node, positionOf, stepMentions, topOf } from '../unit.ts';

function leadsTo({ graph, groupOf }: Flow, from: number, to: number): boolean {
  const [start, goal] = [groupOf(from), groupOf(to)];
  if (start !== undefined && goal !== undefined && start >= goal) return start === goal;
  return reach(graph(), from).includes(to);
}

/** Where approval leads. A verdict such as "revise", whose route comes back to the gate, approves nothing. */
function approvedPlaces(flow: Flow, step: StepSyntax, place: number, below: string | null): number[] {
  const placeOf = (result: string): number => flow.places.get(routeWhenApproved(step, result, below) ?? '') ?? place;
  const verdicts = step.conditions
    .map(({ result }) => result)
    .filter((result) => result !== 'skipped' && result !== 'exhausted');
  const usual = placeOf('approved');
  const others = verdicts.map(placeOf).filter((other) => other !== usual && !leadsTo(flow, other, place));
  return [usual, ...others].filter((target) => target !== place);
}

function unheldRoutes(flow: Flow, step: StepSyntax, place: number): { to: Target; result: string }[] {
  const routes: ReturnType<typeof unheldRoutes> = [];
  flow.eachExitAt(place, (to, results, _leaves, { unheld }) => {
    if (unheld && to !== undefined) for (const result of results) routes.push({ to, result });
  });
  const exhausted = conditionFor(step, 'exhausted');
  return exhausted ? [...routes, { to: exhausted, result: 'exhausted' }] : routes;
}

/** A gate after a step guards what approval leads to, so no route that leaves with no hold may get there. */
function checkBypasses({ unit }: Body, flow: Flow): void {
  let passes: ReturnType<typeof dominance> | undefined;
  for (let place = 0; place < unit.steps.length; place++) {
    const { step } = unit.steps[place] as Node;
    if (!hasGateAfter(step) || step.damaged) continue;
    const dominates = (passes ??= dominance(flow.graph()));
    const guarded = approvedPlaces(flow, step, place, unit.steps[place + 1]?.step.name ?? null);
    for (const { to, result } of unheldRoutes(flow, step, place)) {
      const start = flow.places.get(to ?? '');
      // From a step that comes before the gate, all that lies behind it is out of reach, and no search is needed.
      const isSafe = (from: number): boolean =>
        !dominates([place], from) && guarded.every((one) => dominates([place], one));
      if (start === undefined || isSafe(start)) continue;
      const reached = reach(flow.graph(), start, [place]).find((one) => guarded.includes(one));
      const name = unit.steps[reached ?? -1]?.step.name;
      if (!name) continue;
      const at = step.conditions.find((condition) => condition.result === result)?.nextAt ?? positionOf(step, 'when');
      const message = `On "${result}", ${step.name} is left with no hold and reaches ${name}, which defeats its gate.`;
      const hint = `Route "${result}" back to ${step.name} or to an end. Or guard ${name} itself, with "human_gate: {before: true}".`;
      refuse(unit, 'FLOW-006', at, message, hint);
    }
  }
}

/** After a yes-or-no question that changes nothing, "no" would count as consent. */
function checkQuestions({ unit, syntax }: Body): void {
  const questions = unit.typed.filter(
    ({ step }) => step.kind === 'ask' && step.returns && typesOf(step.returns).join() === 'boolean',
  );
  if (questions.length === 0) return;
  const mentions = [...unit.nodes.map(({ step }) => stepMentions(step)), ...syntax.outputs.map((one) => one.mentions)];
  const read = new Set(mentions.flat().map(({ reference }) => reference[0]));
  for (const node of questions) {
    const { step } = node;
    const routes = new Set(['true', 'false'].map((answer) => conditionFor(step, answer)));
    if (routes.size > 1 || read.has(topOf(node).step.name)) continue;
    const hint = 'Add conditions that send "true" and "false" different ways, or use "human_gate" to ask for approval.';
    refuse(
      unit,
      'FLOW-006',
      step.at.name,
      `The run goes on alike whether the answer to ${step.name} is yes or no.`,
      hint,
    );
  }
}

export function checkGates(body: Body, flow: Flow): void {
  if (body.syntax.damaged.anywhere) return;
  checkBypasses(body, flow);
  checkQuestions(body);
}
