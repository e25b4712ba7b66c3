import type { Budget } from '../program/budget.ts';
import type { Bounds } from '../program/contract.ts';
import { WORKFLOW_TOOL } from '../program/program.ts';
import type { Body } from './body.ts';
import { commandCount } from './commands.ts';
import type { Flow } from './flow.ts';
import { reversed } from './graph.ts';
import type { Node, Unit } from './unit.ts';

/** Agent turns, commands and dollars. `Infinity` is what only the run's budget bounds. */
type Cost = [turns: number, commands: number, usd: number];

const FREE: Cost = [0, 0, 0];
const TURN: Cost = [1, 0, Infinity];
const UNBOUNDED: Cost = [Infinity, Infinity, Infinity];

function combine(costs: Cost[], join: (a: number, b: number) => number): Cost {
  return costs.reduce((a, b) => [join(a[0], b[0]), join(a[1], b[1]), join(a[2], b[2])], FREE);
}

const sum = (costs: Cost[]): Cost => combine(costs, (a, b) => a + b);
const worst = (costs: Cost[]): Cost => combine(costs, Math.max);

function times(count: number, cost: Cost): Cost {
  return cost.map((amount) => (count === 0 ? 0 : amount * count)) as Cost;
}

function within(budget: Budget | undefined, [turns, commands, usd]: Cost): Cost {
  return [Math.min(turns, budget?.agent_turns ?? turns), commands, Math.min(usd, budget?.usd ?? usd)];
}

function calleeCost(callee: Unit | undefined): Cost {
  const bounds = callee?.workflow?.contract.bounds;
  return bounds ? [bounds.agent_turns ?? Infinity, bounds.commands ?? Infinity, bounds.usd ?? Infinity] : UNBOUNDED;
}

function workCost(body: Body, node: Node): Cost {
  const { step } = node;
  if (step.kind === 'call') return calleeCost(node.callee);
  if (step.kind === 'agent') {
    const { max_calls_per_turn: calls, script_agent_calls: scripted } = body.world.sources.settings.limits;
    const callees = node.workflows.map(calleeCost);
    const script = (callsAgents: boolean): Cost => times(scripted, worst([...callees, callsAgents ? TURN : FREE]));
    if (step.javascript) return script(step.javascript.callsAgents);
    return sum([TURN, times(calls, node.tools.includes(WORKFLOW_TOOL) ? script(true) : worst(callees))]);
  }
  const strands = node.children.map((strand) => {
    const mayRepeat = strand.step.kind === 'agent' || (strand.step.gate && !strand.step.gate.before);
    return times(mayRepeat ? strand.step.maxVisits : 1, visitCost(body, strand));
  });
  return times(step.kind === 'for_each' ? step.maxItems : 1, sum(strands));
}

function visitCost(body: Body, node: Node): Cost {
  const { retry, budget } = node.step;
  return within(budget, times(retry?.attempts ?? 1, sum([workCost(body, node), [0, commandCount(body, node), 0]])));
}

/** A step in a loop runs no more often than its `max_visits`, nor than the steps that lead to it. */
function visitsIn(group: number[], steps: Node[], before: number[][]): Map<number, number> {
  const visits = new Map(group.map((place) => [place, steps[place]?.step.maxVisits ?? 0]));
  for (const place of group.toSorted((a, b) => a - b)) {
    const ways = before[place] ?? [];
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
function bodyCost(body: Body, { graph, groups }: Flow): Cost {
  const { steps } = body.unit;
  const before = reversed(graph);
  const onward = new Map<number, Cost>();
  for (const group of groups.toReversed()) {
    const inside = [...visitsIn(group, steps, before)].map(([place, visits]) => {
      const node = steps[place];
      return node ? times(visits, visitCost(body, node)) : FREE;
    });
    const after = worst(group.flatMap((place) => graph[place] ?? []).map((next) => onward.get(next) ?? FREE));
    const total = sum([...inside, after]);
    for (const place of group) onward.set(place, total);
  }
  return onward.get(0) ?? FREE;
}

export function boundsOf(body: Body, flow: Flow): Bounds {
  const { unit, syntax, world } = body;
  const finite = (amount: number): number | null => (amount <= Number.MAX_SAFE_INTEGER ? amount : null);
  const [turns, commands, usd] = within(syntax.budget, bodyCost(body, flow));
  const generates = unit.nodes.some(({ step }) => step.kind === 'call' && step.generated);
  const below = unit.calls.reduce((most, { callee }) => Math.max(most, callee.workflow?.contract.bounds.depth ?? 0), 0);
  const deepest = world.sources.settings.limits.max_call_frames;
  const depth = generates ? deepest : Math.min(below + 1, deepest);
  // Sums of decimal fractions pick up binary noise.
  return { agent_turns: finite(turns), commands: finite(commands), depth, usd: finite(Number(usd.toPrecision(12))) };
}
