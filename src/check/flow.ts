import { conditionFor, ENGINE_RESULTS } from '../program/routes.ts';
import { ANY_RESULT, BLANK, type Exit, exitsOf, SET } from './exits.ts';
import { components, dominance, type Graph } from './graph.ts';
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
  /** The steps that can be reached, in groups that are loops or single steps. None leads to an earlier one. */
  groups: number[][];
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
  const written = step.conditions.map(({ result }) => result).filter((result) => !ENGINE_RESULTS.has(result));
  const isGates = (result: string): boolean => !!step.gate && (result === 'approved' || result === 'rejected');
  return [...new Set([...results, ...written.filter((result) => results.includes(ANY_RESULT) || !isGates(result))])];
}

/** Only a way in from its own loop can find a step exhausted, so the `exhausted` route goes on from there. */
function withExhaustion(steps: Node[], { exits, places, groups }: Omit<Flow, 'results' | 'always'>): Exit[][] {
  if (steps.every(({ step }) => conditionFor(step, 'exhausted') === undefined)) return exits;
  const groupOf = new Map(groups.flatMap((group) => group.map((place) => [place, group])));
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
  const graph: Graph = exits.flatMap((_, place) => [[3 * place + BLANK], [3 * place + SET], []]);
  for (const [place, ways] of exits.entries()) {
    for (const { to, leaves, fails, rare } of ways) {
      const target = to === null ? exits.length : places.get(to);
      if (target !== undefined && !fails && (strictly || !rare)) graph[3 * place + leaves]?.push(3 * target);
    }
  }
  return [...graph, []];
}

export function flowOf(steps: Node[], resultsOf: (node: Node) => string[]): Flow {
  const places = new Map(steps.map(({ step }, place) => [step.name, place] as const).reverse());
  const leadsToAgent = (name: string): boolean => isAgent(steps[places.get(name) ?? -1]);
  const exits = steps.map((node, place) =>
    exitsOf(node.step, {
      below: steps[place + 1]?.step.name ?? null,
      results: resultsToFollow(node, resultsOf(node)),
      isAgent: leadsToAgent,
    }),
  );
  // A route to no step is refused elsewhere, and counts as an end.
  const graph = steps.map(({ step }, place) => {
    const targets = [...(exits[place] ?? []).map(({ to }) => to), conditionFor(step, 'exhausted')];
    return [...new Set(targets.flatMap((to) => (to === undefined ? [] : (places.get(to ?? '') ?? steps.length))))];
  });
  graph.push([]);
  const routes = { places, exits, graph, groups: components(graph) };
  const ways = withExhaustion(steps, routes);
  const returns = routes.groups.flat().flatMap((place) => ways[place]?.filter((way) => !way.to && !way.fails) ?? []);
  const results = returns.map(({ result }) => (result === 'fail' || result === 'skipped' ? 'pass' : result));
  const trees: ReturnType<typeof dominance>[] = [];
  return {
    ...routes,
    results: [...new Set(results)].sort(),
    always({ steps: names, leaves, at, strictly = false }) {
      const passes = (trees[Number(strictly)] ??= dominance(valueGraph(ways, places, strictly)));
      const through = names.map((name) => 3 * (places.get(name) as number) + leaves);
      return passes(through, 3 * (at ? (places.get(at.step.name) as number) : steps.length));
    },
  };
}
