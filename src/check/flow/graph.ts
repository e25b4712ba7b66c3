// Nothing here recurses, and no vertex has an array of its own, since a workflow may have any number of steps.

/** Vertex `v` leads to the `targets` from `starts[v]` up to `starts[v + 1]`. */
export interface Graph {
  size: number;
  starts: number[];
  targets: number[];
}

const NONE = -1;

/** A typed array would take five times as long to make, at the size of most workflows. */
export function filled(length: number, value: number): number[] {
  // oxlint-disable-next-line unicorn/no-new-array
  return new Array<number>(length).fill(value);
}

/** `edges` has two entries for each edge: where it starts, and where it leads. Their order is kept. */
export function graphOf(size: number, edges: number[]): Graph {
  const starts = filled(size + 1, 0);
  const targets = filled(edges.length / 2, 0);
  for (let at = 0; at < edges.length; at += 2) (starts[edges[at] as number] as number)++;
  for (let vertex = 0; vertex < size; vertex++) (starts[vertex + 1] as number) += starts[vertex] as number;
  for (let at = edges.length - 2; at >= 0; at -= 2) {
    targets[--(starts[edges[at] as number] as number)] = edges[at + 1] as number;
  }
  return { size, starts, targets };
}

export function targetsOf({ starts, targets }: Graph, vertex: number): number[] {
  const found: number[] = [];
  for (let at = starts[vertex] as number; at < (starts[vertex + 1] as number); at++) found.push(targets[at] as number);
  return found;
}

export function reversed({ size, starts, targets }: Graph): Graph {
  const edges = filled(2 * targets.length, 0);
  for (let from = 0, at = 0; from < size; from++) {
    for (; at < (starts[from + 1] as number); at++) {
      edges[2 * at] = targets[at] as number;
      edges[2 * at + 1] = from;
    }
  }
  return graphOf(size, edges);
}

/** Searches share `followed`, which has the next edge of each vertex that one of them has met. */
function search({ starts, targets }: Graph, start: number, followed: number[]): number[] {
  const finished: number[] = [];
  if (followed[start] !== NONE) return finished;
  const path = [start];
  followed[start] = starts[start] as number;
  while (path.length > 0) {
    const vertex = path[path.length - 1] as number;
    if (followed[vertex] === starts[vertex + 1]) {
      finished.push(path.pop() as number);
      continue;
    }
    const next = targets[(followed[vertex] as number)++] as number;
    if (followed[next] !== NONE) continue;
    followed[next] = starts[next] as number;
    path.push(next);
  }
  return finished.reverse();
}

/** The vertices that `start` reaches without passing an `avoided` one, in reverse postorder. */
export function reach(graph: Graph, start: number, avoided: number[] = []): number[] {
  const followed = filled(graph.size, NONE);
  for (const vertex of avoided) followed[vertex] = 0;
  return search(graph, start, followed);
}

/** The groups of vertices that all reach each other, of those that vertex 0 reaches. None leads to an earlier one. */
export function components(graph: Graph): number[][] {
  const order = reach(graph, 0);
  const before = reversed(graph);
  const followed = filled(graph.size, 0);
  for (const vertex of order) followed[vertex] = NONE;
  return order.map((vertex) => search(before, vertex, followed)).filter((group) => group.length > 0);
}

/** The graph with each vertex known by its rank in `order`, and each edge turned round. Deepest ways in come first. */
function waysIn({ starts, targets }: Graph, order: number[], ranks: number[]): Graph {
  const edges: number[] = [];
  for (let rank = order.length - 1; rank >= 0; rank--) {
    const from = order[rank] as number;
    for (let at = starts[from] as number; at < (starts[from + 1] as number); at++) {
      edges.push(ranks[targets[at] as number] as number, rank);
    }
  }
  return graphOf(order.length, edges);
}

/** By rank, the last vertex that every path to each one passes (Cooper, Harvey and Kennedy). */
function immediateDominators({ size, starts, targets }: Graph): number[] {
  const above = filled(size, NONE);
  above[0] = 0;
  for (let changed = true; changed; ) {
    changed = false;
    for (let rank = 1; rank < size; rank++) {
      let dominator = NONE;
      for (let at = starts[rank] as number; at < (starts[rank + 1] as number); at++) {
        let other = targets[at] as number;
        if (above[other] === NONE) continue;
        if (dominator === NONE) dominator = other;
        while (dominator !== other) {
          if (dominator > other) dominator = above[dominator] as number;
          else other = above[other] as number;
        }
      }
      changed ||= above[rank] !== dominator;
      above[rank] = dominator;
    }
  }
  return above;
}

/** Tells whether every path from vertex 0 to `target` passes one of `through`. For one vertex, in constant time. */
export function dominance(graph: Graph): (through: number[], target: number) => boolean {
  const order = reach(graph, 0);
  const ranks = filled(graph.size, NONE);
  for (let rank = 0; rank < order.length; rank++) ranks[order[rank] as number] = rank;
  const before = waysIn(graph, order, ranks);
  const above = immediateDominators(before);
  // Each vertex gets a range of numbers, which holds the ranges of all that it dominates.
  const sizes = filled(order.length, 1);
  for (let rank = order.length - 1; rank > 0; rank--) (sizes[above[rank] as number] as number) += sizes[rank] as number;
  const firsts = filled(order.length, 0);
  const used = filled(order.length, 1);
  for (let rank = 1; rank < order.length; rank++) {
    const parent = above[rank] as number;
    firsts[rank] = (firsts[parent] as number) + (used[parent] as number);
    (used[parent] as number) += sizes[rank] as number;
  }
  const dominates = (rank: number, target: number): boolean => {
    const offset = (firsts[target] as number) - (firsts[rank] as number);
    return offset >= 0 && offset < (sizes[rank] as number);
  };
  return (through, vertex) => {
    const target = ranks[vertex] as number;
    if (target === NONE) return true;
    if (through.some((one) => ranks[one] !== NONE && dominates(ranks[one] as number, target))) return true;
    const reached = through.map((one) => ranks[one] as number).filter((rank) => rank !== NONE);
    return reached.length > 1 && !reach(before, target, reached).includes(0);
  };
}
