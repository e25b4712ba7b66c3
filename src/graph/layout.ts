import { arrange, type Box, type Point, type Size } from './arrange.ts';
import { caption, label } from './labels.ts';
import type { Graph, GraphEdge, GraphNode } from './model.ts';

export interface PlacedNode extends Box {
  node: GraphNode;
}

export interface PlacedEdge {
  edge: GraphEdge;
  /** For an SVG path. */
  path: string;
  label: Box & { text: string };
}

/** A whole drawing on one plane. An open node stands before those inside it. */
export interface Layout extends Size {
  nodes: PlacedNode[];
  edges: PlacedEdge[];
}

/** The height of a node, and of the heading of an open one. */
export const HEADING = 52;
const PADDING = 16;
const CHARACTER = 6.8;

type Measure = (node: GraphNode) => number;

function fitText(node: GraphNode): number {
  return Math.max(140, 2 * PADDING + CHARACTER * Math.max(1.25 * node.name.length, caption(node).length));
}

/** Each corner is rounded off, and the ends stay where they are. */
function pathThrough(points: Point[]): string {
  const at = ({ x, y }: Point): string => `${Math.round(x)} ${Math.round(y)}`;
  const toward = (from: Point, to: Point): Point => {
    const share = Math.min(0.5, 40 / (Math.hypot(to.x - from.x, to.y - from.y) || 1));
    return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
  };
  return points
    .map((point, index) => {
      const [before, after] = [points[index - 1], points[index + 1]];
      if (!before || !after) return `${before ? 'L' : 'M'}${at(point)}`;
      return `L${at(toward(point, before))}Q${at(point)} ${at(toward(point, after))}`;
    })
    .join('');
}

/** Sizes a level from the inside out. `place` then puts it at a corner. */
function measured(graph: Graph, widthOf: Measure): Size & { place: (corner: Point, onto: Layout) => void } {
  const insides = graph.nodes.map(({ inside }) => inside && measured(inside, widthOf));
  const sizes = graph.nodes.map((node, at) => {
    const { id, kind } = node;
    if (kind === 'start' || kind === 'finish') return { id, width: 56, height: 24 };

    const { width = 0, height = -PADDING } = insides[at] ?? {};
    return { id, width: Math.max(widthOf(node), width + 2 * PADDING), height: HEADING + height + PADDING };
  });
  const edges = graph.edges.map((edge) => {
    const text = label(edge.label);
    return { ...edge, text, width: text ? 12 + text.length * CHARACTER : 0, height: text ? 20 : 0 };
  });
  const { width, height, boxes, lines } = arrange(sizes, edges);
  function place(corner: Point, onto: Layout): void {
    const moved = ({ x, y }: Point): Point => ({ x: x + corner.x, y: y + corner.y });
    for (const [at, node] of graph.nodes.entries()) {
      const box = { ...(boxes[at] as Box), ...moved(boxes[at] as Box) };
      const inside = insides[at];
      onto.nodes.push({ node, ...box });
      inside?.place({ x: box.x + (box.width - inside.width) / 2, y: box.y + HEADING }, onto);
    }
    for (const [at, { text, width, height, ...edge }] of edges.entries()) {
      const line = lines[at] as (typeof lines)[number];
      const { x, y } = moved(line.label);
      const box = { text, x: x - width / 2, y: y - height / 2, width, height };
      onto.edges.push({ edge, path: pathThrough(line.points.map(moved)), label: box });
    }
  }
  return { width, height, place };
}

export function layOut(graph: Graph, widthOf: Measure = fitText): Layout {
  const { width, height, place } = measured(graph, widthOf);
  const whole: Layout = { width: width + 2 * PADDING, height: height + 2 * PADDING, nodes: [], edges: [] };
  place({ x: PADDING, y: PADDING }, whole);
  return whole;
}
