import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checked, on, RUN, steps } from '../check/check.fixture.ts';
import { programGraph } from './drawing.ts';
import { layOut } from './layout.ts';
import { toMermaid } from './mermaid.ts';
import { toSvg } from './svg.ts';

const graphFor = async (files) => programGraph((await checked(files)).program());
const routes = ({ edges }) => edges.map(({ from, to, label }) => `${from} > ${to} ${label}`.trim());

test('each route is an edge, with the results that take it', async () => {
  const graph = await graphFor(
    steps(
      `name: plan, agent: review, human_gate: true, ${on({ rejected: 'plan' })}`,
      `name: test, ${RUN}, when: "true", ${on({ pass: null, fail: 'stop', exhausted: 'stop' })}`,
      'name: fix, agent: dev, next: test',
      'name: stop, end: {status: failed}',
    ),
  );
  expect(routes(graph)).toEqual([
    '(start) > plan',
    'plan > plan rejected',
    'plan > test approved',
    'test > (finish) pass',
    'test > stop fail, exhausted',
    'test > fix skipped',
    'fix > test',
    'stop > (finish)',
  ]);
});

test('branches and callees are drawn inside their step, and a callee only once', async () => {
  const graph = await graphFor({
    w: steps('name: both, parallel: [{name: a, workflow: inner}, {name: b, workflow: inner}]'),
    inner: steps(`name: constructor, ${RUN}`),
  });
  const boxes = Object.fromEntries(layOut(graph).nodes.map(({ node, ...box }) => [node.id, box]));
  expect(Object.keys(boxes).filter((id) => !id.includes('('))).toEqual([
    'both',
    'both/a',
    'both/a/constructor',
    'both/b',
  ]);
  const { both: outer, 'both/a/constructor': inner } = boxes;
  expect(inner.x > outer.x && inner.x + inner.width < outer.x + outer.width).toBe(true);
  expect(inner.y > outer.y && inner.y + inner.height < outer.y + outer.height).toBe(true);
});

test('words from a file stay text', async () => {
  const hostile = '"]\n<script>`*a*`&%%{x}\u001b';
  const graph = await graphFor(
    steps(`name: end, agent: dev, ${on({ [hostile]: 'run_it' })}`, `name: run_it, script: {command: '<img src="x">'}`),
  );
  expect(toMermaid(graph)).toBe(`flowchart TD
  n0(["start"])
  n1("end<br>agent dev")
  n2["run_it<br>command #60;img src#61;#34;x#34;#62;"]
  n3(["end"])
  n0 --> n1
  n1 -->|"#34;#93; #60;script#62;#96;#42;a#42;#96;#38;#37;#37;#123;x#125; "| n2
  n2 --> n3
`);
  const svg = toSvg(graph, hostile);
  expect(new Set(svg.match(/(?<=<)\w+/g))).toEqual(new Set(['svg', 'title', 'marker', 'path', 'rect', 'text']));
  expect(svg).not.toContain('\u001b');
});

test('a very long workflow is drawn whole', async () => {
  const lines = Array.from(
    { length: 2000 },
    (_, at) => `name: s${at}, wait: 0, ${on({ fail: 's0' })}, next: s${at + 1}`,
  );
  const svg = toSvg(await graphFor(steps(...lines, 'name: s2000, wait: 0')), 'long');
  expect(svg.match(/>s\d+</g)).toHaveLength(2001);
  expect(svg).not.toContain('NaN');
});

test('any tangle of routes is laid out inside its frame', () => {
  const place = fc.nat(5).map(String);
  const edge = fc.record({ from: place, to: place, label: fc.constantFrom('', 'rejected') });
  const nodes = [0, 1, 2, 3, 4, 5].map((at) => ({ id: `${at}`, name: 'step', kind: 'agent', detail: '' }));
  const property = fc.property(fc.array(edge, { maxLength: 14 }), (edges) => {
    const { width, height, edges: drawn } = layOut({ nodes, edges });
    const points = drawn.flatMap(({ path }) => [...path.matchAll(/([^A-Z ]+) ([^A-Z ]+)/g)]);
    expect(drawn.map(({ path }) => path).join()).not.toContain('NaN');
    for (const [, x, y] of points) expect(x >= 0 && x <= width && y >= 0 && y <= height).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});
