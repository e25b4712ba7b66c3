import { expect, test } from 'vitest';
import { validate } from '../../schema/validate.ts';
import { BUILTIN_SIGNATURES } from '../../tools/signatures.ts';
import { contract, on, RUN, steps } from '../check.fixture.ts';
import { toolContract } from '../check.ts';

const leaf = steps(`name: a, ${RUN}`, `name: b, ${RUN}`);
const LIST = "inputs: [{name: l, type: 'string[]'}]\n";

test.each([
  ['a line', steps(`name: a, ${RUN}`, 'name: b, workflow: leaf'), [0, 3, 0]],
  ['retries', steps('name: a, workflow: leaf, retry: {attempts: 3}'), [0, 6, 0]],
  ['a fan-out', LIST + steps('name: a, workflow: leaf, for_each: {items: input.l, max_items: 5}'), [0, 10, 0]],
  ['branches at once', steps(`name: a, parallel: [{name: b, ${RUN}}, {name: c, workflow: leaf}]`), [0, 3, 0]],
  [
    'the dearer of two ways',
    steps(`name: a, ${RUN}, ${on({ pass: 'b', fail: 'c' })}`, `name: b, ${RUN}, next: null`, 'name: c, workflow: leaf'),
    [0, 3, 0],
  ],
  [
    'a loop, by its tightest step',
    steps(`name: a, ${RUN}, max_visits: 3`, `name: b, ${RUN}, ${on({ pass: 'c', fail: 'a' })}`, `name: c, ${RUN}`),
    [0, 7, 0],
  ],
  [
    'an agent that may loop, with its hooks',
    steps('name: a, agent: dev, max_visits: 2, pre_hook: a.sh, inputs: {x: {exec: [date]}}'),
    [2, 4, null],
  ],
  [
    'budgets',
    `budget: {usd: 5}\n${steps('name: a, agent: dev, max_visits: 2, budget: {usd: 1}', 'name: b, agent: dev, max_visits: 1, budget: {usd: 0.5}')}`,
    [3, 0, 2.5],
  ],
  ["an agent's workflows", steps('name: a, agent: dev, max_visits: 1, workflows: [leaf]'), [1, 1000, null]],
  [
    'a generated call',
    steps('name: a, workflow: a.yaml, generated: true, budget: {agent_turns: 7, usd: 2}'),
    [7, null, 2],
  ],
  ['a command that is passed on', steps('name: a, workflow: user, inputs: {probe: {exec: [date]}}'), [0, 2, 0]],
])('the bounds of %s', async (_, w, expected) => {
  const user = `inputs: [{name: probe, kind: exec}]\n${steps(`name: a, ${RUN}, inputs: [input.probe]`)}`;
  const { agent_turns, commands, usd } = (await contract({ w, leaf, user })).bounds;
  expect([agent_turns, commands, usd]).toEqual(expected);
});

test.each([
  ['a typed step', [`name: a, ${RUN}, returns: integer`], [1], [null, 'x']],
  ['a skipped step', [`name: a, ${RUN}, returns: integer, when: 1 < 2`], [1, null], ['x']],
  ['a command that may fail', [`name: a, ${RUN}, returns: integer, on_fail: continue`], [1, 'output', null], [true]],
  [
    'a step on one path',
    [`name: b, ${RUN}, ${on({ pass: null, fail: 'a' })}`, 'name: a, agent: dev'],
    ['x', null],
    [1],
  ],
  [
    'a step that only a failed run lacks',
    [`name: b, ${RUN}, ${on({ pass: 'a', fail: null })}`, 'name: a, agent: dev'],
    ['x'],
    [null],
  ],
  ['an expression', ['name: a, inputs: [task], decide: size(task) + 1'], [1], ['x', 1.5]],
  [
    'branches',
    ['name: a, allow_failures: true, parallel: [{name: b, agent: dev, returns: integer}]'],
    [{ b: 1 }, { b: null }],
    [{}, { b: 'x' }],
  ],
  [
    'items',
    [`name: l, ${RUN}, returns: 'integer[]'`, 'name: a, for_each: {items: l}, inputs: [item], decide: item > 1'],
    [[true]],
    [[1], [null]],
  ],
])('the output type of %s', async (_, lines, valid, invalid) => {
  const { outputs } = await contract(`outputs: [a]\n${steps(...lines)}`);
  const accepted = [...valid, ...invalid].filter((a) => validate(outputs, { a }).length === 0);
  expect(accepted).toEqual(valid);
});

test('an output from an optional field or input may be null', async () => {
  const type = '{type: object, properties: {must: {type: string}, may: {type: string}}, required: [must]}';
  const text = `inputs: [{name: o, type: ${type}}, {name: x, required: false}]\noutputs: [input.o.must, input.o.may, input.x]\n${leaf}`;
  const faults = validate((await contract(text)).outputs, { must: null, may: null, x: null });
  expect(faults.map(({ path }) => path)).toEqual(['/must']);
});

test('effects, errors and results come up from callees, narrowed on the way', async () => {
  const child = steps(
    'name: a, script: {command: npm, secrets: [KEY], once: true}',
    `name: b, agent: dev, human_gate: true, ${on({ approved: null })}`,
  );
  const w = steps('name: c, workflow: child, permits: {read: true, write: [src/**], exec: [npm, git], secrets: true}');
  expect(await contract({ w, child })).toMatchObject({
    results: ['approved'],
    errors: expect.arrayContaining(['RUN-001', 'RUN-003', 'RUN-010']),
    effects: { write: ['src/**'], exec: ['git', 'npm'], net: [], secrets: ['KEY'], agent_writes: true, person: true },
    bounds: { depth: 2 },
    guarantees: { deterministic: false, safe_to_repeat: false, cacheable: false, sandboxed: true },
  });
});

test('a reading agent writes nothing, and reaches only the hosts that a caller opens', async () => {
  const child = steps('name: a, agent: review');
  expect((await contract({ child })).effects).toMatchObject({ write: [], net: [], agents: true, agent_writes: false });
  const w = steps('name: c, workflow: child, permits: {net: [example.com]}');
  expect((await contract({ w, child })).effects.net).toEqual(['example.com']);
});

test('a workflow of expressions has every guarantee', async () => {
  expect(Object.values((await contract(steps('name: a, decide: 1 + 1'))).guarantees)).toEqual([true, true, true, true]);
});

const READER = 'agent: review, tools: [read_file]';

test.each([
  ['a reader', steps(`name: a, ${READER}`), 'safe_to_repeat cacheable sandboxed'],
  ['a writer', steps('name: a, agent: dev'), 'sandboxed'],
  [
    'a writer that may only read',
    steps('name: a, agent: dev, permits: {read: true}'),
    'safe_to_repeat cacheable sandboxed',
  ],
  ['a shell with a host', `allow: {net: [example.com]}\n${steps('name: a, agent: review')}`, 'sandboxed'],
  ['a page that is read', steps('name: a, invoke: {tool: fetch, args: {url: x}}'), 'safe_to_repeat sandboxed'],
  ['a file that is written', steps('name: a, invoke: {tool: write_file, args: {path: a, content: b}}'), 'sandboxed'],
  ["a command with the user's rights", steps('name: a, workflow: leaf, permits: {exec: true}'), ''],
  ['a command that a writer confines', steps('name: a, agent: dev', 'name: b, workflow: leaf'), 'sandboxed'],
  ['a trusted command', steps('name: a, agent: dev', 'name: b, script: {command: date, trusted: true}'), ''],
  ['a race with the clock', steps('name: a, wait: 1, timeout_minutes: 0.017'), 'safe_to_repeat cacheable sandboxed'],
  ["the run's id", `outputs: [run.id]\n${steps('name: a, wait: 0')}`, 'safe_to_repeat sandboxed'],
])('the guarantees of %s', async (_, w, expected) => {
  const { guarantees } = await contract({ w, leaf });
  expect(
    Object.keys(guarantees)
      .filter((key) => guarantees[key])
      .join(' '),
  ).toBe(expected);
});

test('an answer of "fail" can end a workflow, and its errors say so', async () => {
  expect((await contract(steps('name: a, ask: Well?'))).errors).toEqual(['RUN-012']);
  expect((await contract(steps('name: a, ask: Well?, returns: integer'))).errors).not.toContain('RUN-012');
});

test("a type's descriptions are in the hash only where a model reads them", async () => {
  const hash = async (kind, description) =>
    (await contract(steps(`name: a, ${kind}, returns: {type: string, description: ${description}}`))).hash;
  expect(await hash(RUN, 'One')).toBe(await hash(RUN, 'Two'));
  expect(await hash(READER, 'One')).not.toBe(await hash(READER, 'Two'));
});

test('a tool has a contract too', () => {
  const { effects, guarantees } = toolContract(BUILTIN_SIGNATURES.find(({ name }) => name === 'write_file'));
  expect([effects.write, effects.net, guarantees.cacheable]).toEqual([true, [], false]);
});
