import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checked } from './check.fixture.ts';

const name = fc.constantFrom('a', 'b', 'c', 'constructor', 'ghost');
const target = fc.option(name);
const reference = fc.constantFrom(
  'a',
  'b',
  'b.x',
  'c.0',
  'item',
  'item.x',
  'task',
  'run',
  'input',
  'input.n',
  'input.probe',
);
const text = reference.map((one) => `{{ ${one} }}`);
const type = fc.constantFrom(
  'any',
  'boolean',
  'string[]',
  'Ghost',
  { enum: [] },
  { type: 'object', properties: { x: { $ref: '#' } } },
);
const binding = fc.oneof(
  reference,
  fc.record({ ref: fc.array(reference, { maxLength: 2 }) }),
  fc.record({ exec: fc.array(text, { maxLength: 2 }) }),
);
const result = fc.constantFrom('approved', 'rejected', 'pass', 'fail', 'default', 'skipped', 'exhausted', true);
const leafKind = fc.oneof(
  fc.record({ agent: fc.constant('dev'), prompt: text, continue: name }, { requiredKeys: ['agent'] }),
  fc.record({ script: fc.record({ command: fc.constant('sh'), args: fc.array(text, { maxLength: 1 }) }) }),
  fc.record({ workflow: fc.constantFrom('w', 'leaf', 'w@x'), cache: fc.boolean() }),
  fc.record({ decide: fc.constantFrom('n', '[n, n]', '[]', 'n.x > 1', '(') }),
  fc.constantFrom({ ask: 'Go?' }, { wait: 1 }, { end: { status: 'failed' } }, { invoke: { tool: 'shell' } }, {}),
);
const common = fc.record(
  {
    name,
    next: target,
    conditions: fc.array(fc.record({ on_result: result, next: target }), { maxLength: 3 }),
    inputs: fc.dictionary(fc.constantFrom('n', 'probe'), binding),
    returns: type,
    when: fc.constant('n'),
    on_fail: fc.constantFrom('stop', 'continue'),
    human_gate: fc.constantFrom(true, { before: true }),
    for_each: fc.record({ items: reference }),
  },
  { requiredKeys: ['name'] },
);
const stepOf = (kind) => fc.tuple(kind, common).map(([own, rest]) => ({ ...own, ...rest }));
const step = stepOf(
  fc.oneof(leafKind, leafKind, fc.record({ parallel: fc.array(stepOf(leafKind), { maxLength: 2 }) })),
);
const workflow = fc.record({
  inputs: fc.subarray([
    { name: 'n', type: 'any' },
    { name: 'probe', kind: 'exec' },
  ]),
  outputs: fc.dictionary(name, binding, { maxKeys: 2 }),
  steps: fc.array(step, { maxLength: 4 }),
});

test('whatever is written, the check ends with findings that have a place and a hint, or with a program', async () => {
  const property = fc.asyncProperty(workflow, workflow, workflow, async (w, leaf, other) => {
    const { diagnostics, program } = await checked({ w, leaf, 'w@x': other });
    for (const { message, hint, line } of diagnostics) {
      expect(`${message} ${hint}`).not.toMatch(/undefined|\[object/);
      expect([hint.length > 0, line > 0]).toEqual([true, true]);
    }
    if (diagnostics.every(({ severity }) => severity === 'warning')) expect(program().root).toBe('w');
  });
  await fc.assert(property, { seed: 11, numRuns: 250 });
});
