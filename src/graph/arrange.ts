import { graphlib, layout } from '@dagrejs/dagre';
import type { GraphEdge } from './model.ts';

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export interface Box extends Point, Size {}

/** Places for the nodes and edges of one level, in the order that they were given. */
export interface Arrangement extends Size {
  boxes: Box[];
  lines: { points: Point[]; label: Point }[];
}

type Sized = Size & { id: string };
type Labelled = GraphEdge & Size;

const GAP = 24;
const GRID_COLUMNS = 3;
/** Past this many nodes and edges, dagre takes seconds and runs out of stack. */
const MOST_FOR_DAGRE = 600;

function placesOf(nodes: Sized[]): Map<string, number> {
  return new Map(nodes.map(({ id }, at) => [id, at]));
}

/** From the right side of one box to that of another, by way of a lane. */
function around(from: Box, to: Box, lane: number): Point[] {
  const start = { x: from.x + from.width, y: from.y + from.height / 2 + GAP * 0.75 };
  const end = { x: to.x + to.width, y: to.y + to.height / 2 - GAP * 0.75 };
  return [start, { ...start, x: lane }, { ...end, x: lane }, end];
}

function ranked(nodes: Sized[], edges: Labelled[]): Arrangement {
  const graph = new graphlib.Graph({ multigraph: true }).setGraph({ nodesep: 36, ranksep: 36, edgesep: 18 });
  // Dagre keeps nodes in plain objects, where a step named `constructor` would be found before it is set.
  const places = placesOf(nodes);
  const ends = ({ from, to }: GraphEdge, at: number) => ({
    v: `n${places.get(from)}`,
    w: `n${places.get(to)}`,
    name: `${at}`,
  });
  for (const [at, { width, height }] of nodes.entries()) graph.setNode(`n${at}`, { width, height });
  for (const [at, edge] of edges.entries()) {
    graph.setEdge(ends(edge, at), { width: edge.width, height: edge.height, labelpos: 'c' });
  }
  layout(graph);
  const boxes = nodes.map(({ width, height }, at) => {
    const { x, y } = graph.node(`n${at}`) as Point;
    return { x: x - width / 2, y: y - height / 2, width, height };
  });
  const lines = edges.map((edge, at) => {
    const { points, x = 0, y = 0 } = graph.edge(ends(edge, at)) as Partial<Point> & { points: Point[] };
    if (edge.from !== edge.to) return { points, label: { x, y } };
    // Dagre leaves room for a loop on one node, but its points for it go astray.
    const box = boxes[places.get(edge.from) ?? 0] as Box;
    return { points: around(box, box, x), label: { x, y } };
  });
  const { width, height } = graph.graph() as Size;
  return { width, height, boxes, lines };
}

function grid(nodes: Size[], columns: number, gap: number): Arrangement {
  const whole: Arrangement = { width: 0, height: 0, boxes: [], lines: [] };
  let [x, y] = [0, 0];
  for (const [at, { width, height }] of nodes.entries()) {
    if (at > 0 && at % columns === 0) [x, y] = [0, whole.height + gap];
    whole.boxes.push({ x, y, width, height });
    whole.width = Math.max(whole.width, x + width);
    whole.height = Math.max(whole.height, y + height);
    x += width + gap;
  }
  return whole;
}

/** The steps in the file's order, with each jump passing on the right. */
function column(nodes: Sized[], edges: Labelled[]): Arrangement {
  const { width, height, boxes } = grid(nodes, 1, 2 * GAP);
  for (const box of boxes) box.x = (width - box.width) / 2;
  const places = placesOf(nodes);
  const lines = edges.map((edge, at) => {
    const [first = 0, second = 0] = [places.get(edge.from), places.get(edge.to)];
    const [from, to] = [boxes[first], boxes[second]] as [Box, Box];
    if (second === first + 1) {
      const x = width / 2;
      return { points: [from.y + from.height, to.y].map((y) => ({ x, y })), label: { x, y: to.y - GAP } };
    }
    const lane = width + GAP * (2 + (at % 4));
    return { points: around(from, to, lane), label: { x: lane, y: from.y + from.height } };
  });
  return { width: width + 8 * GAP, height, boxes, lines };
}

export function arrange(nodes: Sized[], edges: Labelled[]): Arrangement {
  if (edges.length === 0) return grid(nodes, nodes.length === 4 ? 2 : GRID_COLUMNS, GAP / 2);
  return nodes.length + edges.length > MOST_FOR_DAGRE ? column(nodes, edges) : ranked(nodes, edges);
}
