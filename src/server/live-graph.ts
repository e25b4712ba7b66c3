import { unescape } from 'node:querystring';
import { graphOf, idIn, type Window, windowed } from '../graph/drawing.ts';
import { type Body, bodyOf, type Graph, type GraphNode, nodeOf } from '../graph/model.ts';
import { openHolds, stepsInside } from '../journal/state.ts';
import { type Program, type Step, workflowOf } from '../program/program.ts';
import type { Visit } from './outline.ts';
import type { Reading } from './reading.ts';
import type { GraphView } from './views.ts';

/** What the person has chosen to see. The first two are addresses, and the others ids of nodes. */
export interface Sight {
  step?: string;
  hold?: string;
  around?: string;
  open: string[];
  shut: string[];
}

const MOST_STEPS = 40;
const MOST_ITEMS = 12;

/** Where the run waits, failed or is at work. */
function presentOf({ state, visits }: Reading, hold: string | undefined): Visit | undefined {
  const atWork = (address: string): string => {
    const inner = stepsInside(state, address).find(({ outcome }) => !outcome);
    return inner ? atWork(inner.address) : address;
  };
  const holds = openHolds(state).map(({ address }) => address);
  return visits.get(holds.find((address) => address === hold) ?? holds[0] ?? state.error?.address ?? atWork(''));
}

function windowAt(centre: number, count: number, most: number): Window {
  const from = Math.max(0, Math.min(centre - most / 2, count - most));
  return { from, to: Math.min(count, from + most) };
}

/** A workflow's graph, with a run on it if there is one. Its size depends on what is open, not on the run's length. */
export function liveGraph(top: Program, sight: Sight, reading?: Reading): GraphView {
  const visits: GraphView['visits'] = Object.create(null);
  const chosen = sight.step ? reading?.visits.get(sight.step) : undefined;
  const present = reading && !reading.partial ? presentOf(reading, sight.hold) : undefined;
  /** From each visit around the chosen or the present step, the one inside it that leads there. */
  const toward = new Map<Visit, Visit>();
  for (const end of [present, chosen]) {
    for (let visit = end; visit?.above; visit = visit.above) toward.set(visit.above, visit);
  }
  let focus = sight.around;

  function drawNode(program: Program, step: Step | undefined, id: string, visit?: Visit, count = 1): GraphNode {
    const row = visit && reading?.rowOf(visit);
    if (row && (row.result !== null || !reading?.partial)) visits[id] = { ...row, count };
    if (visit && !sight.around && visit === (chosen ?? present)) focus = id;
    const kind = row?.kind ?? 'agent';
    const node = step ? nodeOf(program, step, id) : { id, name: visit?.name ?? '', kind, detail: kind };
    const body = visit?.callee ? { steps: visit.callee.steps, routed: true } : step && bodyOf(program, step);
    const opens = body !== undefined || (visit?.inside.length ?? 0) > 0;
    const byDefault =
      node.kind === 'parallel' || node.kind === 'javascript' || (visit !== undefined && toward.has(visit));
    if (!opens || sight.shut.includes(id) || !(byDefault || sight.open.includes(id))) return { ...node, opens };
    const inner = visit?.callee?.program ?? program;
    const isListed = visit && visit.inside.length > 0 && (!body || step?.kind === 'for_each');
    const item = step?.kind === 'for_each' ? step.body : undefined;
    const inside = isListed ? drawList(inner, item, visit) : body && drawBody(inner, body, visit?.address ?? id, visit);
    return { ...node, opens, inside };
  }

  /** The items of a fan-out, or what an agent or a script started. */
  function drawList(program: Program, step: Step | undefined, owner: Visit): Graph {
    const all = owner.inside;
    const asked = all.findIndex(({ address }) => address === sight.around);
    const window = windowAt(asked >= 0 ? asked : all.indexOf(toward.get(owner) as Visit), all.length, MOST_ITEMS);
    const node = (visit: Visit): GraphNode => {
      const name = step ? `${visit.name}${visit.address.slice(owner.address.length)}` : unescape(visit.name);
      return { ...drawNode(program, step, visit.address, visit), name };
    };
    return { nodes: windowed(all, window, { outer: owner.address, id: ({ address }) => address, node }), edges: [] };
  }

  function drawBody(program: Program, body: Body, outer: string, owner?: Visit): Graph {
    const { steps } = body;
    const visitsOf = (name: string): Visit[] => owner?.byName?.get(name) ?? [];
    const leading = owner && toward.get(owner);
    const asked = sight.around ? steps.findIndex(({ name }) => idIn(outer, name) === sight.around) : -1;
    const centre = asked >= 0 ? asked : steps.findIndex(({ name }) => name === leading?.name);
    return graphOf(body, {
      outer,
      window: windowAt(centre, steps.length, MOST_STEPS),
      taken: (from, to) =>
        from === null ? visitsOf(to ?? '').length > 0 : visitsOf(from).some(({ next }) => next === to),
      node(step, id) {
        const all = visitsOf(step.name);
        return drawNode(program, step, id, leading?.name === step.name ? leading : all.at(-1), all.length);
      },
    });
  }

  const graph = drawBody(top, { steps: workflowOf(top).steps, routed: true }, '', reading?.root);
  return { graph, visits, focus, partial: reading?.partial ?? false };
}
