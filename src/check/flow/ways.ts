import { conditionFor } from '../../program/routes.ts';
import type { Unit } from '../unit.ts';
import { BLANK, type Exit, SET } from './exits.ts';
import { components, type Graph, graphOf, reach } from './graph.ts';

/** An exit that leads to a step or to the workflow's return. */
interface Way extends Pick<Exit, 'results' | 'leaves' | 'rare'> {
  from: number;
  to: number;
}

export interface Ways {
  /** The place after the last step. */
  end: number;
  ways: Way[];
  /** Where each `exhausted` route leads. */
  whenExhausted: Map<number, number>;
  /** All routes, those that fail the workflow too. */
  graph: Graph;
  /** Steps of one loop have one number, and no step leads to a lower one. A step that is never reached has none. */
  groupOf: (place: number) => number | undefined;
}

function groupsOf(graph: Graph): Ways['groupOf'] {
  let numbers: Map<number, number> | undefined;
  return (place) => {
    numbers ??= new Map(components(graph).flatMap((group, number) => group.map((member) => [member, number])));
    return numbers.get(place);
  };
}

export function waysOf({ steps, places }: Unit, exitsAt: (place: number) => Exit[]): Ways {
  const end = steps.length;
  const edges: number[] = [];
  const ways: Way[] = [];
  const whenExhausted = new Map<number, number>();
  const lastFrom = new Int32Array(end + 1).fill(-1);
  /** A route to no step is refused elsewhere. It counts as an end, but not as a return. */
  const connect = (from: number, name: string | null): number | undefined => {
    const to = name === null ? end : places.get(name);
    if (lastFrom[to ?? end] !== from) edges.push(from, to ?? end);
    lastFrom[to ?? end] = from;
    return to;
  };
  steps.forEach(({ step }, from) => {
    exitsAt(from).forEach(({ to: name, results, leaves, rare, fails }) => {
      const to = connect(from, name);
      if (to !== undefined && !fails) ways.push({ from, to, results, leaves, rare });
    });
    const exhausted = conditionFor(step, 'exhausted');
    const to = exhausted === undefined ? undefined : connect(from, exhausted);
    if (to !== undefined) whenExhausted.set(from, to);
  });
  const graph = graphOf(end + 1, edges);
  return { end, ways, whenExhausted, graph, groupOf: groupsOf(graph) };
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
export function vertexOf(place: number, leaves: Exit['leaves'] = 0): number {
  return 3 * place + leaves;
}

/**
 * Three vertices for each step: arriving, having some value, and having its own. Each way starts from one. A fourth
 * stands for finding the step exhausted. Rare ways count only `strictly`.
 */
export function valueGraph(all: Ways, strictly: boolean): Graph {
  const { end, ways, whenExhausted } = all;
  const exhausted = (place: number): number => vertexOf(end) + 1 + place;
  const edges = new Int32Array(4 * (end + ways.length + whenExhausted.size));
  let length = 0;
  const connect = (from: number, to: number): void => {
    edges[length++] = from;
    edges[length++] = to;
  };
  const lead = (vertex: number, from: number, to: number): void => {
    connect(vertex, vertexOf(to));
    if (mayExhaust(all, from, to)) connect(vertex, exhausted(to));
  };
  for (let place = 0; place < end; place++) {
    connect(vertexOf(place), vertexOf(place, BLANK));
    connect(vertexOf(place, BLANK), vertexOf(place, SET));
  }
  ways.forEach(({ from, to, leaves, rare }) => (strictly || !rare) && lead(vertexOf(from, leaves), from, to));
  whenExhausted.forEach((to, from) => lead(exhausted(from), from, to));
  return graphOf(exhausted(whenExhausted.size > 0 ? end : 0), edges.subarray(0, length));
}
