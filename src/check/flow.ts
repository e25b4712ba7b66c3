import { conditionFor, ENGINE_RESULTS } from '../program/routes.ts';
import type { Body } from './body.ts';
import { ANY_RESULT, BLANK, type Exit, exitsOf, SET } from './exits.ts';
import { components, dominance, type Graph, graphOf, reach } from './graph.ts';
import { resultsOf } from './results.ts';
import type { Node } from './unit.ts';

export interface Query {
  /** One of these steps has to have run. */
  steps: string[];
  leaves: typeof BLANK | typeof SET;
  /** A top-level step, or `undefined` for the workflow's return. */
  at?: Node;
  /** Counts the rare ways too. */
  strictly?: boolean;
}

/** The routes of one workflow. A step is known by its place in the file, and the place after the last is the end. */
export interface Flow {
  places: Map<string, number>;
  exits: Exit[][];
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

/** Only a way in from its own loop can find a step exhausted, so the `exhausted` route goes on from there. */
function withExhaustion(steps: Node[], { exits, places, graph }: Pick<Flow, 'exits' | 'places' | 'graph'>): Exit[][] {
  if (steps.every(({ step }) => conditionFor(step, 'exhausted') === undefined)) return exits;
  const groupOf = new Map(components(graph).flatMap((group) => group.map((place) => [place, group])));
  return exits.map((ways, from) =>
    ways.flatMap((way) => {
      const targets = new Set([way.to]);
      for (const name of targets) {
        const place = places.get(name ?? '') ?? -1;
        const step = groupOf.get(place) === groupOf.get(from) ? steps[place]?.step : undefined;
        const next = step && conditionFor(step, 'exhausted');
        if (next !== undefined) targets.add(next);
      }
      return [...targets].map((to) => (to === way.to ? way : { ...way, to }));
    }),
  );
}

/** Three vertices for each step: arriving, having some value, and having its own. Each exit starts from one. */
function valueGraph(exits: Exit[][], places: Flow['places'], strictly: boolean): Graph {
  const edges: number[] = [];
  exits.forEach((ways, place) => {
    edges.push(3 * place, 3 * place + BLANK, 3 * place + BLANK, 3 * place + SET);
    for (const { to, leaves, fails, rare } of ways) {
      if (fails || (rare && !strictly)) continue;
      const target = to === null ? exits.length : places.get(to);
      if (target !== undefined) edges.push(3 * place + leaves, 3 * target);
    }
  });
  return graphOf(3 * exits.length + 1, edges);
}

/** A route to no step is refused elsewhere, and counts as an end. */
function routeGraph(steps: Node[], exits: Exit[][], places: Flow['places']): Graph {
  const edges: number[] = [];
  const lastFrom = Array<number>(steps.length + 1).fill(-1);
  const connect = (from: number, name: string | null): void => {
    const to = places.get(name ?? '') ?? steps.length;
    if (lastFrom[to] !== from) edges.push(from, to);
    lastFrom[to] = from;
  };
  steps.forEach(({ step }, place) => {
    for (const { to } of exits[place] as Exit[]) connect(place, to);
    const exhausted = conditionFor(step, 'exhausted');
    if (exhausted !== undefined) connect(place, exhausted);
  });
  return graphOf(steps.length + 1, edges);
}

function resultsAtEnd(exits: Exit[][], reached: number[]): string[] {
  const results = new Set<string>();
  for (const place of reached) {
    for (const { to, fails, result } of exits[place] ?? []) {
      if (!to && !fails) results.add(result === 'fail' || result === 'skipped' ? 'pass' : result);
    }
  }
  return [...results].sort();
}

export function flowOf(body: Body): Flow {
  const {
    unit: { steps },
    places,
  } = body;
  const leadsToAgent = (name: string): boolean => isAgent(steps[places.get(name) ?? -1]);
  const exits = steps.map((node, place) =>
    exitsOf(node.step, {
      below: steps[place + 1]?.step.name ?? null,
      results: resultsToFollow(node, resultsOf(body, node)),
      isAgent: leadsToAgent,
    }),
  );
  const graph = routeGraph(steps, exits, places);
  const reached = reach(graph, 0);
  const ways = withExhaustion(steps, { places, exits, graph });
  const trees: ReturnType<typeof dominance>[] = [];
  return {
    places,
    exits,
    graph,
    reached,
    results: resultsAtEnd(ways, reached),
    always({ steps: names, leaves, at, strictly = false }) {
      const passes = (trees[Number(strictly)] ??= dominance(valueGraph(ways, places, strictly)));
      const through = names.map((name) => 3 * (places.get(name) as number) + leaves);
      return passes(through, 3 * (at ? (places.get(at.step.name) as number) : steps.length));
    },
  };
}
