/** For each vertex, those that it leads to. Nothing here recurses, since a workflow may have any number of steps. */
export type Graph = number[][];

export function reversed(graph: Graph): Graph {
  const before: Graph = graph.map(() => []);
  for (const [from, targets] of graph.entries()) for (const to of targets) before[to]?.push(from);
  return before;
}

/** The vertices that `start` reaches and that are not in `seen`, in reverse postorder. They are added to `seen`. */
export function reach(graph: Graph, start: number, seen = new Set<number>()): number[] {
  if (seen.has(start)) return [];
  seen.add(start);
  const finished: number[] = [];
  const path = [{ vertex: start, followed: 0 }];
  for (let last = path.at(-1); last; last = path.at(-1)) {
    const next = graph[last.vertex]?.[last.followed++];
    if (next === undefined) {
      finished.push(last.vertex);
      path.pop();
    } else if (!seen.has(next)) {
      seen.add(next);
      path.push({ vertex: next, followed: 0 });
    }
  }
  return finished.reverse();
}

/** The groups of vertices that all reach each other, of those that vertex 0 reaches. None leads to an earlier one. */
export function components(graph: Graph): number[][] {
  const order = reach(graph, 0);
  const reached = new Set(order);
  const before = reversed(graph.map((targets, from) => (reached.has(from) ? targets : [])));
  const seen = new Set<number>();
  return order.map((vertex) => reach(before, vertex, seen)).filter((group) => group.length > 0);
}

/** By rank in `order`, the last vertex that every path to each one passes (Cooper, Harvey and Kennedy). */
function immediateDominators(before: Graph, order: number[], ranks: Map<number, number>): number[] {
  // Deepest first, so that a vertex with thousands of ways in climbs the tree once.
  const ways = order.map((vertex) =>
    (before[vertex] ?? []).flatMap((from) => ranks.get(from) ?? []).sort((a, b) => b - a),
  );
  const above = [0];
  const meet = (left: number, right: number): number => {
    let [a, b] = [left, right];
    while (a !== b) {
      if (a > b) a = above[a] as number;
      else b = above[b] as number;
    }
    return a;
  };
  for (let changed = true; changed; ) {
    changed = false;
    for (let rank = 1; rank < order.length; rank++) {
      const dominator = (ways[rank] as number[]).filter((from) => from < above.length).reduce(meet);
      changed ||= above[rank] !== dominator;
      above[rank] = dominator;
    }
  }
  return above;
}

/** Tells whether every path from vertex 0 to `target` passes one of `through`. For one vertex, in constant time. */
export function dominance(graph: Graph): (through: number[], target: number) => boolean {
  const order = reach(graph, 0);
  const ranks = new Map(order.map((vertex, rank) => [vertex, rank]));
  const before = reversed(graph);
  const above = immediateDominators(before, order, ranks);
  const tree = reversed(above.map((parent, rank) => (rank === 0 ? [] : [parent])));
  // In this order each subtree is one unbroken run.
  const places = new Map(reach(tree, 0).map((rank, place) => [order[rank], place]));
  const sizes = above.map(() => 1);
  for (let rank = above.length - 1; rank > 0; rank--) (sizes[above[rank] as number] as number) += sizes[rank] as number;
  const dominates = (vertex: number, target: number): boolean => {
    const offset = (places.get(target) as number) - (places.get(vertex) ?? Infinity);
    return offset >= 0 && offset < (sizes[ranks.get(vertex) as number] as number);
  };
  return (through, target) =>
    !ranks.has(target) ||
    through.some((vertex) => dominates(vertex, target)) ||
    (through.length > 1 && !reach(before, target, new Set(through)).includes(0));
}
