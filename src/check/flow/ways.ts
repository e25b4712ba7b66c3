import { conditionFor, type Target } from '../../program/routes.ts';
import type { Node, Unit } from '../unit.ts';
import { BLANK, type Exit, type Leaves, SET } from './exits.ts';
import { components, filled, type Graph, graphOf, reach } from './graph.ts';

/** An exit that leads to a step or to the workflow's return. */
interface Way {
  from: number;
  to: number;
  results: string[];
  leaves: Leaves;
  rare?: boolean;
}

export interface Ways {
  /** The place after the last step. */
  end: number;
  ways: Way[];
  /** Where each `exhausted` route leads. */
  whenExhausted: Map<number, number>;
  /** All routes, those that fail the workflow too. */
  graph: () => Graph;
  /** Each step has a route from above and one to below, as is usual. So all are reached, and all can end. */
  runsDown: boolean;
  /** Steps of one loop have one number, and no step leads to a lower one. A step that is never reached has none. */
  groupOf: (place: number) => number | undefined;
}

function lazyGraph(size: number, edges: number[]): Ways['graph'] {
  let graph: Graph | undefined;
  return () => (graph ??= graphOf(size, edges));
}

function runsDown(end: number, edges: number[]): boolean {
  const [leadsOn, isLedTo] = [filled(end, 0), filled(end, 0)];
  for (let at = 0; at < edges.length; at += 2) {
    const from = edges[at] as number;
    const to = edges[at + 1] as number;
    if (to > from) leadsOn[from] = isLedTo[to - 1] = 1;
  }
  return !leadsOn.includes(0) && !isLedTo.includes(0);
}

function groupsOf(graph: Ways['graph']): Ways['groupOf'] {
  let numbers: Map<number, number> | undefined;
  return (place) => {
    numbers ??= new Map(components(graph()).flatMap((group, number) => group.map((member) => [member, number])));
    return numbers.get(place);
  };
}

export function waysOf({ steps, places }: Unit, eachExitAt: (place: number, exit: Exit) => void): Ways {
  const end = steps.length;
  const edges: number[] = [];
  const ways: Way[] = [];
  const whenExhausted = new Map<number, number>();
  const lastFrom = filled(end + 1, -1);
  let from = 0;
  let exhausted: Target;
  /** Most routes lead to the step below or to the same one, which need no lookup. */
  const placeNamed = (name: string): number | undefined => {
    const near = from + 1 < end && steps[from + 1]?.step.name === name ? steps[from + 1] : steps[from];
    return near?.step.name === name ? near.place : places.get(name);
  };
  /** A route to no step is refused elsewhere. It counts as an end, but not as a return. */
  const connect = (name: Target): number | undefined => {
    if (name === undefined) return undefined;
    const to = name === null ? end : placeNamed(name);
    if (lastFrom[to ?? end] !== from) edges.push(from, to ?? end);
    lastFrom[to ?? end] = from;
    return to;
  };
  const exit: Exit = (name, results, leaves, { rare, fails }) => {
    const to = connect(name);
    // A way back to the same step leads nowhere new, unless it may find that step exhausted.
    if (to === undefined || fails || (to === from && exhausted === undefined)) return;
    ways.push({ from, to, results, leaves, rare });
  };
  for (; from < end; from++) {
    exhausted = conditionFor((steps[from] as Node).step, 'exhausted');
    eachExitAt(from, exit);
    const to = connect(exhausted);
    if (to !== undefined) whenExhausted.set(from, to);
  }
  const graph = lazyGraph(end + 1, edges);
  return { end, ways, whenExhausted, graph, runsDown: runsDown(end, edges), groupOf: groupsOf(graph) };
}

/**
 * For each place, where its stretch starts. Within a stretch, a step is arrived at only from itself or from the step
 * above, which has left its value by then.
 */
export function stretchesOf({ end, ways, whenExhausted }: Ways): number[] {
  const starts = filled(end + 1, 0);
  for (const { from, to, leaves } of ways) if (to !== from && (to !== from + 1 || leaves !== SET)) starts[to] = to;
  for (const to of whenExhausted.values()) starts[to] = to;
  for (let place = 1; place <= end; place++) starts[place] ||= starts[place - 1] as number;
  return starts;
}

/** Only a way in from its own loop can find a step exhausted. */
function mayExhaust({ whenExhausted, groupOf }: Ways, from: number, to: number): boolean {
  return whenExhausted.has(to) && groupOf(from) === groupOf(to);
}

/** The ways that may return from the workflow: at once, or past steps that are exhausted. */
export function waysOut(all: Ways): Way[] {
  const { end, ways, whenExhausted } = all;
  const followed = [...whenExhausted].filter(([from, to]) => to === end || mayExhaust(all, from, to));
  const backward = followed.flatMap(([from, to]) => [to, from]);
  const ending = new Set(followed.length > 0 ? reach(graphOf(end + 1, backward), end) : []);
  return ways.filter(({ from, to }) => to === end || (ending.has(to) && mayExhaust(all, from, to)));
}

/** The vertex of `valueGraph` at which a step has been arrived at, and has left this much. */
export function vertexOf(place: number, leaves: Leaves = 0): number {
  return 3 * place + leaves;
}

/**
 * Three vertices for each step: arriving, having some value, and having its own. Each way starts from one. A fourth
 * stands for finding the step exhausted. Rare ways count only `strictly`.
 */
export function valueGraph(all: Ways, strictly: boolean): Graph {
  const { end, ways, whenExhausted } = all;
  const exhausted = (place: number): number => vertexOf(end) + 1 + place;
  const edges: number[] = [];
  const lead = (vertex: number, from: number, to: number): void => {
    edges.push(vertex, vertexOf(to));
    if (mayExhaust(all, from, to)) edges.push(vertex, exhausted(to));
  };
  for (let place = 0; place < end; place++) {
    edges.push(vertexOf(place), vertexOf(place, BLANK));
    edges.push(vertexOf(place, BLANK), vertexOf(place, SET));
  }
  ways.forEach(({ from, to, leaves, rare }) => (strictly || !rare) && lead(vertexOf(from, leaves), from, to));
  whenExhausted.forEach((to, from) => lead(exhausted(from), from, to));
  return graphOf(exhausted(whenExhausted.size > 0 ? end : 0), edges);
}
