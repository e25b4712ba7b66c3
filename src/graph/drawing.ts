import { type Program, type Step, workflowOf } from '../program/program.ts';
import { type Body, bodyOf, type Graph, type GraphEdge, type GraphNode, nodeOf } from './model.ts';
import { routesOf } from './routes.ts';

export function idIn(outer: string, name: string): string {
  return outer ? `${outer}/${name}` : name;
}

/** The places of a list that are drawn. */
export interface Window {
  from: number;
  to: number;
}

export interface Drawing {
  /** The id of the node that the body is inside, and empty for the root. */
  outer: string;
  node: (step: Step, id: string) => GraphNode;
  window?: Window;
  /** `null` is the start, or the end. */
  taken?: (from: string | null, to: string | null) => boolean;
}

/** No step's name has a bracket, so these ids are free. */
const MARKS = { start: '(start)', finish: '(finish)', earlier: '(earlier)', later: '(later)' };

function markIn(outer: string, which: keyof typeof MARKS, kind: GraphNode['kind'], name: string = which): GraphNode {
  return { id: idIn(outer, MARKS[which]), name, kind, detail: '' };
}

/** The nodes of a window, and a `more` node for each side that is left out, whose detail is the nearest id there. */
export function windowed<Item>(
  items: Item[],
  { from, to }: Window,
  how: { outer: string; id(item: Item): string; node(item: Item): GraphNode },
): GraphNode[] {
  const more = (which: 'earlier' | 'later', count: number, nearest: Item | undefined): GraphNode[] =>
    nearest
      ? [{ ...markIn(how.outer, which, 'more', `${count.toLocaleString('en-US')} ${which}`), detail: how.id(nearest) }]
      : [];
  const shown = items.slice(from, to).map((item) => how.node(item));
  return [...more('earlier', from, items[from - 1]), ...shown, ...more('later', items.length - to, items[to])];
}

export function graphOf({ steps, routed }: Body, drawing: Drawing): Graph {
  const { outer, window = { from: 0, to: steps.length }, node, taken } = drawing;
  const { from, to } = window;
  const shown = steps.slice(from, to);
  const id = ({ name }: Step): string => idIn(outer, name);
  const nodes = windowed(steps, window, { outer, id, node: (step) => node(step, id(step)) });
  if (!routed) return { nodes, edges: [] };

  const places = new Map(steps.map(({ name }, at) => [name, at]));
  const finish = markIn(outer, 'finish', 'finish', 'end');
  const idOf = (name: string | null): string => {
    if (name === null) return finish.id;
    const at = places.get(name) ?? 0;
    return idIn(outer, at < from ? MARKS.earlier : at >= to ? MARKS.later : name);
  };
  const edges = shown.flatMap((step, at) =>
    routesOf(step, steps[from + at + 1]?.name ?? null).map(
      ({ next, label }): GraphEdge => ({
        from: idOf(step.name),
        to: idOf(next),
        label,
        taken: taken?.(step.name, next),
      }),
    ),
  );
  const entrance = markIn(outer, from === 0 ? 'start' : 'earlier', 'start');
  const first = shown[0]?.name ?? null;
  const ends = edges.some((edge) => edge.to === finish.id);
  return {
    nodes: [...(from === 0 ? [entrance] : []), ...nodes, ...(ends ? [finish] : [])],
    edges: [{ from: entrance.id, to: idOf(first), label: '', taken: taken?.(null, first) }, ...edges],
  };
}

/** The whole of a program. A callee is opened where it is first called, so the drawing grows as the files do. */
export function programGraph(program: Program): Graph {
  const drawn = new Set<Step[]>();
  const draw = (body: Body, outer: string): Graph => {
    drawn.add(body.steps);
    return graphOf(body, {
      outer,
      node(step, id) {
        const inner = bodyOf(program, step);
        return { ...nodeOf(program, step, id), inside: inner && !drawn.has(inner.steps) ? draw(inner, id) : undefined };
      },
    });
  };
  return draw({ steps: workflowOf(program).steps, routed: true }, '');
}
