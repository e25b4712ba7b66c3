import type { Budget } from '../../program/budget.ts';
import type { Bounds } from '../../program/contract.ts';
import { WORKFLOW_TOOL } from '../../program/program.ts';
import type { Body } from '../body.ts';
import { commandCount } from '../commands.ts';
import { components, type Graph, reversed, targetsOf } from '../flow/graph.ts';
import type { Node, Unit } from '../unit.ts';

/** Agent turns, commands and dollars. `Infinity` is what only the run's budget bounds. */
interface Cost {
  turns: number;
  commands: number;
  usd: number;
}

const FREE: Cost = { turns: 0, commands: 0, usd: 0 };
const TURN: Cost = { turns: 1, commands: 0, usd: Infinity };
const COMMAND: Cost = { turns: 0, commands: 1, usd: 0 };
const UNBOUNDED: Cost = { turns: Infinity, commands: Infinity, usd: Infinity };

function plus(a: Cost, b: Cost): Cost {
  return b === FREE ? a : { turns: a.turns + b.turns, commands: a.commands + b.commands, usd: a.usd + b.usd };
}

function worse(a: Cost, b: Cost): Cost {
  if (a === FREE) return b;
  return { turns: Math.max(a.turns, b.turns), commands: Math.max(a.commands, b.commands), usd: Math.max(a.usd, b.usd) };
}

function times(count: number, cost: Cost): Cost {
  if (count === 0) return FREE;
  return count === 1 ? cost : { turns: cost.turns * count, commands: cost.commands * count, usd: cost.usd * count };
}

function within(budget: Budget | undefined, cost: Cost): Cost {
  if (!budget) return cost;
  const { turns, commands, usd } = cost;
  return { turns: Math.min(turns, budget.agent_turns ?? turns), commands, usd: Math.min(usd, budget.usd ?? usd) };
}

function calleeCost(callee: Unit | undefined): Cost {
  const bounds = callee?.workflow?.contract.bounds;
  if (!bounds) return UNBOUNDED;
  return { turns: bounds.agent_turns ?? Infinity, commands: bounds.commands ?? Infinity, usd: bounds.usd ?? Infinity };
}

function workCost(body: Body, node: Node): Cost {
  const { step } = node;
  if (step.kind === 'call') return calleeCost(node.callee);
  if (step.kind === 'agent') {
    const { max_calls_per_turn: calls, script_agent_calls: scripted } = body.world.sources.settings.limits;
    const callees = node.workflows.map(calleeCost).reduce(worse, FREE);
    const script = (callsAgents: boolean): Cost => times(scripted, worse(callees, callsAgents ? TURN : FREE));
    if (step.javascript) return script(step.javascript.callsAgents);
    return plus(TURN, times(calls, node.tools.includes(WORKFLOW_TOOL) ? script(true) : callees));
  }
  const strands = node.children.map((strand) => {
    const mayRepeat = strand.step.kind === 'agent' || (strand.step.gate && !strand.step.gate.before);
    return times(mayRepeat ? strand.step.maxVisits : 1, visitCost(body, strand));
  });
  return times(step.kind === 'for_each' ? step.maxItems : 1, strands.reduce(plus, FREE));
}

function visitCost(body: Body, node: Node): Cost {
  const { retry, budget } = node.step;
  return within(
    budget,
    times(retry?.attempts ?? 1, plus(workCost(body, node), times(commandCount(body, node), COMMAND))),
  );
}

/** A step in a loop runs no more often than its `max_visits`, nor than the steps that lead to it. */
function visitsIn(group: number[], steps: Node[], before: Graph): Map<number, number> {
  const visits = new Map(group.map((place) => [place, steps[place]?.step.maxVisits ?? 0]));
  for (const place of group.toSorted((a, b) => a - b)) {
    const ways = targetsOf(before, place);
    const entries = place === 0 || ways.some((from) => !visits.has(from)) ? 1 : 0;
    // An exhausted step passes on every arrival, and not only those that it runs for.
    const leaving = (from: number): number =>
      visits.has(from) && steps[from]?.step.conditions.some(({ result }) => result === 'exhausted')
        ? Infinity
        : (visits.get(from) ?? 0);
    const arrivals = ways.reduce((count, from) => count + leaving(from), entries);
    visits.set(place, Math.min(visits.get(place) ?? 0, arrivals));
  }
  return visits;
}

/** The dearest path, where a loop costs all that its steps may. */
function bodyCost(body: Body, graph: Graph): Cost {
  const { steps } = body.unit;
  const costs = steps.map((node) => visitCost(body, node));
  if (costs.every((cost) => cost === FREE)) return FREE;
  const before = reversed(graph);
  const onward = new Map<number, Cost>();
  for (const group of components(graph).reverse()) {
    let inside = FREE;
    let after = FREE;
    visitsIn(group, steps, before).forEach((visits, place) => {
      inside = plus(inside, times(visits, costs[place] ?? FREE));
      for (const next of targetsOf(graph, place)) after = worse(after, onward.get(next) ?? FREE);
    });
    for (const place of group) onward.set(place, plus(inside, after));
  }
  return onward.get(0) ?? FREE;
}

export function boundsOf(body: Body, graph: Graph): Bounds {
  const { unit, syntax, world } = body;
  const finite = (amount: number): number | null => (amount <= Number.MAX_SAFE_INTEGER ? amount : null);
  const { turns, commands, usd } = within(syntax.budget, bodyCost(body, graph));
  const generates = unit.nodes.some(({ step }) => step.kind === 'call' && step.generated);
  const below = unit.calls.reduce((most, { callee }) => Math.max(most, callee.workflow?.contract.bounds.depth ?? 0), 0);
  const deepest = world.sources.settings.limits.max_call_frames;
  const depth = generates ? deepest : Math.min(below + 1, deepest);
  // Sums of decimal fractions pick up binary noise.
  return { agent_turns: finite(turns), commands: finite(commands), depth, usd: finite(Number(usd.toPrecision(12))) };
}
