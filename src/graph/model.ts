import { type Program, type Step, workflowOf } from '../program/program.ts';
import { referenceText } from '../program/template.ts';
import { routesOf } from './routes.ts';

export interface GraphNode {
  /** Unique in the whole drawing. */
  id: string;
  name: string;
  /** `more` stands for steps that are left out. */
  kind: Step['kind'] | 'start' | 'finish' | 'more';
  /** What the step does, in a few words. */
  detail: string;
  gate?: 'before' | 'after';
  /** It has steps inside, which `inside` holds while it is open. */
  opens?: boolean;
  inside?: Graph;
}

export interface GraphEdge {
  from: string;
  to: string;
  label: string;
  /** A run went this way. */
  taken?: boolean;
}

export interface Graph {
  nodes: GraphNode[];
  edges: GraphEdge[];
}

/** Steps that follow routes, or branches that stand side by side. */
export interface Body {
  steps: Step[];
  routed: boolean;
}

function detailOf(program: Program, step: Step): string {
  switch (step.kind) {
    case 'agent':
      return `agent ${step.role}`;
    case 'script':
      return `command ${step.command}`;
    case 'call':
      return `call ${'workflow' in step.target ? workflowOf(program, step.target.workflow).name : step.target.generated}`;
    case 'tool':
      return `tool ${step.tool}`;
    case 'wait':
      return `wait ${step.seconds} s`;
    case 'end':
      return `end as ${step.status}`;
    case 'for_each':
      return `${detailOf(program, step.body)}, for each of ${referenceText(step.items)}`;
    default:
      return step.kind;
  }
}

export function bodyOf(program: Program, step: Step): Body | undefined {
  if (step.kind === 'parallel') return { steps: step.branches, routed: false };
  if (step.kind === 'for_each') return bodyOf(program, step.body);
  if (step.kind !== 'call' || !('workflow' in step.target)) return undefined;
  return { steps: workflowOf(program, step.target.workflow).steps, routed: true };
}

export function nodeOf(program: Program, step: Step, id: string): GraphNode {
  const gate = step.gate && (step.gate.before ? 'before' : 'after');
  const opens = bodyOf(program, step) !== undefined;
  return { id, name: step.name, kind: step.kind, detail: detailOf(program, step), gate, opens };
}

export function idIn(outer: string, name: string): string {
  return outer ? `${outer}/${name}` : name;
}

export interface Drawing {
  /** The id of the node that the body is inside, and empty for the root. */
  outer: string;
  node(step: Step, id: string): GraphNode;
  /** Only these places of `steps` are drawn. */
  window?: { from: number; to: number };
  taken?(from: string, to: string | null): boolean;
}

/** No step's name has a bracket, so these ids are free. */
const MARKS = { start: '(start)', finish: '(finish)', earlier: '(earlier)', later: '(later)' };

export function graphOf({ steps, routed }: Body, { outer, node, window, taken }: Drawing): Graph {
  const { from = 0, to = steps.length } = window ?? {};
  const shown = steps.slice(from, to);
  const mark = (which: keyof typeof MARKS, kind: GraphNode['kind'], name: string = which): GraphNode => ({
    id: idIn(outer, MARKS[which]),
    name,
    kind,
    detail: '',
  });
  const more = (which: 'earlier' | 'later', count: number, nearest: Step | undefined): GraphNode[] =>
    count > 0 && nearest ? [{ ...mark(which, 'more', `${count} ${which}`), detail: idIn(outer, nearest.name) }] : [];
  const earlier = more('earlier', from, steps[from - 1]);
  const later = more('later', steps.length - to, steps[to]);
  const nodes = [...earlier, ...shown.map((step) => node(step, idIn(outer, step.name))), ...later];
  if (!routed) return { nodes, edges: [] };

  const places = new Map(steps.map(({ name }, at) => [name, at]));
  const finish = mark('finish', 'finish', 'end');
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
  const [entrance = mark('start', 'start')] = earlier;
  const ends = edges.some((edge) => edge.to === finish.id);
  return {
    nodes: [...(from === 0 ? [entrance] : []), ...nodes, ...(ends ? [finish] : [])],
    edges: [{ from: entrance.id, to: idOf(shown[0]?.name ?? null), label: '' }, ...edges],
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
