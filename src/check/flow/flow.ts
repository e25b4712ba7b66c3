import { conditionFor, ENGINE_RESULTS } from '../../program/routes.ts';
import type { Body } from '../body.ts';
import { ANY_RESULT, BLANK, type Exit, exitsOf, SET } from './exits.ts';
import { components, dominance, type Graph, graphOf, reach } from './graph.ts';
import { resultsOf } from './results.ts';
import type { Node } from '../unit.ts';

export interface Query {
  /** One of these steps has to have run. */
  steps: Node[];
  leaves: typeof BLANK | typeof SET;
  /** A step, or `undefined` for the workflow's return. */
  at?: Node;
  /** Counts the rare ways too. */
  strictly?: boolean;
}

/** The routes of one workflow. A step is known by its place in the file, and the place after the last is the end. */
export interface Flow {
  places: Map<string, number>;
  exitsAt(place: number): Exit[];
  graph: Graph;
  /** The places that can be reached. */
  reached: number[];
  /** The results that the workflow may return with. */
  results: string[];
  /** Whether every path leaves a value. */
  always(query: Query): boolean;
}

function isAgent(node: Node | undefined): boolean {
  return node?.step.kind === 'agent' || (node?.step.kind === 'for_each' && isAgent(node.children[0]));
}

/** A condition that can never match is refused elsewhere. It is followed here, so that one fault is one finding. */
function resultsToFollow({ step }: Node, results: string[]): string[] {
  if (step.conditions.length === 0) return results;
  const written = step.conditions.map(({ result }) => result).filter((result) => !ENGINE_RESULTS.has(result));
  const isGates = (result: string): boolean => !!step.gate && (result === 'approved' || result === 'rejected');
  return [...new Set([...results, ...written.filter((result) => results.includes(ANY_RESULT) || !isGates(result))])];
}

/** An exit that leads to a step or to the workflow's return. */
interface Way extends Pick<Exit, 'results' | 'leaves' | 'rare'> {
  from: number;
  to: number;
}

/** Only a way in from its own loop can find a step exhausted, so the `exhausted` route goes on from there. */
function withExhaustion(ways: Way[], graph: Graph, whenExhausted: Map<number, number>): Way[] {
  if (whenExhausted.size === 0) return ways;
  const groupOf = new Map(components(graph).flatMap((group) => group.map((place) => [place, group])));
  return ways.flatMap((way) => {
    const targets = new Set([way.to]);
    for (const place of targets) {
      if (groupOf.get(place) === groupOf.get(way.from)) targets.add(whenExhausted.get(place) ?? place);
    }
    return [...targets].map((to) => ({ ...way, to }));
  });
}

/** Three vertices for each step: arriving, having some value, and having its own. Each way starts from one. */
function valueGraph(ways: Way[], end: number, strictly: boolean): Graph {
  const followed = strictly ? ways : ways.filter(({ rare }) => !rare);
  const edges = new Int32Array(4 * end + 2 * followed.length);
  let at = 0;
  const connect = (from: number, to: number): void => {
    edges[at++] = from;
    edges[at++] = to;
  };
  for (let place = 0; place < end; place++) {
    connect(3 * place, 3 * place + BLANK);
    connect(3 * place + BLANK, 3 * place + SET);
  }
  followed.forEach(({ from, to, leaves }) => connect(3 * from + leaves, 3 * to));
  return graphOf(3 * end + 1, edges);
}

function routesOf({ unit: { steps }, places }: Body, exitsAt: Flow['exitsAt']): { graph: Graph; ways: Way[] } {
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
  return { graph, ways: withExhaustion(ways, graph, whenExhausted) };
}

export function flowOf(body: Body): Flow {
  const { places } = body;
  const { steps } = body.unit;
  const end = steps.length;
  const leadsToAgent = (name: string): boolean => isAgent(steps[places.get(name) ?? -1]);
  function exitsAt(place: number): Exit[] {
    const node = steps[place] as Node;
    const below = place + 1 < end ? (steps[place + 1] as Node).step.name : null;
    return exitsOf(node.step, { below, results: resultsToFollow(node, resultsOf(body, node)), isAgent: leadsToAgent });
  }
  const { graph, ways } = routesOf(body, exitsAt);
  const reached = reach(graph, 0);
  const isReached = reached.length === graph.size ? undefined : new Set(reached);
  const returns = ways.filter(({ from, to }) => to === end && (isReached?.has(from) ?? true));
  const results = returns
    .flatMap((way) => way.results)
    .map((result) => (result === 'fail' || result === 'skipped' ? 'pass' : result));
  const trees: ReturnType<typeof dominance>[] = [];
  return {
    places,
    exitsAt,
    graph,
    reached,
    results: [...new Set(results)].sort(),
    always({ steps: through, leaves, at, strictly = false }) {
      const passes = (trees[Number(strictly)] ??= dominance(valueGraph(ways, end, strictly)));
      return passes(
        through.map(({ place }) => 3 * place + leaves),
        3 * (at ? at.place : end),
      );
    },
  };
}
