import { ENGINE_RESULTS } from '../../program/routes.ts';
import type { Body } from '../body.ts';
import type { Node } from '../unit.ts';
import { ANY_RESULT, type BLANK, type Exit, eachExit, type SET } from './exits.ts';
import { dominance } from './graph.ts';
import { resultsOf } from './results.ts';
import { stretchesOf, valueGraph, vertexOf, type Ways, waysOf, waysOut } from './ways.ts';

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
export interface Flow extends Pick<Ways, 'graph' | 'runsDown' | 'groupOf'> {
  places: Map<string, number>;
  eachExitAt(place: number, exit: Exit): void;
  /** The results that the workflow may return with. */
  results: string[];
  /** A quick test that suffices for `always`: the routes run straight from `step` to `at`. */
  follows(step: Node, at: Node | undefined): boolean;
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

export function flowOf(body: Body): Flow {
  const { steps, places } = body.unit;
  const end = steps.length;
  const leadsToAgent = (name: string): boolean => isAgent(steps[places.get(name) ?? -1]);
  function eachExitAt(place: number, exit: Exit): void {
    const node = steps[place] as Node;
    const below = place + 1 < end ? (steps[place + 1] as Node).step.name : null;
    eachExit(node.step, { below, results: resultsToFollow(node, resultsOf(body, node)), isAgent: leadsToAgent }, exit);
  }
  const ways = waysOf(body.unit, eachExitAt);
  const { graph, runsDown, groupOf } = ways;
  const returns = waysOut(ways).filter(({ from }) => runsDown || groupOf(from) !== undefined);
  const results = returns
    .flatMap((way) => way.results)
    .map((result) => (result === 'fail' || result === 'skipped' ? 'pass' : result));
  const stretches = stretchesOf(ways);
  const follows: Flow['follows'] = ({ place }, at) => {
    const goal = at ? at.place : end;
    return place < goal && place >= (stretches[goal] as number);
  };
  const trees: ReturnType<typeof dominance>[] = [];
  return {
    places,
    eachExitAt,
    graph,
    groupOf,
    runsDown,
    results: [...new Set(results)].sort(),
    follows,
    always({ steps: through, leaves, at, strictly = false }) {
      if (through.some((step) => follows(step, at))) return true;
      const passes = (trees[Number(strictly)] ??= dominance(valueGraph(ways, strictly)));
      return passes(
        through.map(({ place }) => vertexOf(place, leaves)),
        vertexOf(at ? at.place : end),
      );
    },
  };
}
