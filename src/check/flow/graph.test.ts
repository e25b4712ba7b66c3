import fc from 'fast-check';
import { expect, test } from 'vitest';
import { components, dominance, graphOf } from './graph.ts';

const vertex = fc.nat(7);
const graphs = fc.array(fc.array(vertex, { maxLength: 3 }), { minLength: 8, maxLength: 8 });
const SEEDED = { seed: 7, numRuns: 1500 };

const packed = (graph) =>
  graphOf(
    graph.length,
    graph.flatMap((targets, from) => targets.flatMap((to) => [from, to])),
  );

function reached(graph, start, avoided = []) {
  const found = new Set(avoided.includes(start) ? [] : [start]);
  for (const from of found) for (const to of graph[from]) if (!avoided.includes(to)) found.add(to);
  return found;
}

test('a target is dominated exactly when no path avoids the given vertices', () => {
  const property = fc.property(graphs, fc.array(vertex, { maxLength: 3 }), vertex, (graph, through, target) => {
    expect(dominance(packed(graph))(through, target)).toBe(!reached(graph, 0, through).has(target));
  });
  fc.assert(property, SEEDED);
});

test('a vertex reaches all of its own component, and none of an earlier one', () => {
  const property = fc.property(graphs, (graph) => {
    const groups = components(packed(graph));
    expect(new Set(groups.flat())).toEqual(reached(graph, 0));
    for (const [index, group] of groups.entries()) {
      const upToHere = groups.slice(0, index + 1).flat();
      for (const from of group) expect(upToHere.filter((to) => reached(graph, from).has(to))).toEqual(group);
    }
  });
  fc.assert(property, { ...SEEDED, numRuns: 300 });
});
