import { expect, test } from 'vitest';
import { USER_AUTHORITY } from '../../program/authority.ts';
import { checked, codes, finding, RUN, steps } from '../check.fixture.ts';

const child = `inputs: [{name: n, type: integer}, {name: probe, kind: exec, required: false}, {name: tone, type: {enum: [warm, cold]}, default: warm}]
outputs: {n: input.n}
${steps('name: a, agent: review, inputs: [input.probe, input.tone]')}`;
const OWN = 'inputs: [{name: x, type: number}, {name: y, type: any}, {name: run_it, kind: exec}]\n';

test.each([
  ['args: {n: 1}', []],
  ['args: {}', ['WIRE-001']],
  ['args: {n: 1, m: 1}', ['WIRE-001']],
  ['args: {n: 1}, inputs: {n: {value: 2}}', ['WIRE-001']],
  ['args: {n: 1}, inputs: {m: input.x}, when: m > 1', []],
  ['args: {n: 1}, inputs: {m: input.x}, when: m > 1, for_each: {items: input.y}', []],
  ['args: {n: 1}, inputs: {m: input.x}, when: n > 1', ['WIRE-001']],
  ['args: {n: one}', ['COMP-004']],
  ["args: {n: '{{ input.x }}'}", ['COMP-004']],
  ["args: {n: '{{ input.y }}'}", []],
  ["args: {n: '1{{ task }}'}", ['COMP-004']],
  ["args: {n: 1, tone: 'w{{ task }}'}", []],
  ['args: {n: 1, tone: null}', []],
  ['args: {n: 1, probe: [git, status]}', []],
  ['args: {n: 1}, inputs: {probe: input.run_it}', []],
  ['args: {n: 1}, inputs: {probe: input.y}', ['WIRE-002']],
  ['args: {n: 1}, inputs: {probe: {str: git}}', ['WIRE-002']],
  ['inputs: {n: {exec: [date]}}', ['WIRE-002']],
  ['inputs: {n: input.run_it}', ['WIRE-002']],
  ['args: {n: 1}, returns: {type: object, properties: {n: {type: number}}, required: [n]}', []],
  ['args: {n: 1}, returns: {type: object, required: [m]}', ['COMP-004']],
])('a call with %s', async (keys, expected) => {
  const found = await codes({ w: OWN + steps(`name: c, workflow: child, ${keys}`), child });
  expect(found.filter((code) => code !== 'WIRE-005w')).toEqual(expected);
});

test.each([
  ['workflow: ghost', ['COMP-001']],
  ["workflow: '{{ task }}'", ['COMP-001']],
  ['workflow: later.yaml, generated: true', []],
  ['agent: dev, workflows: [./child.yaml]', ['COMP-001']],
  ['invoke: {tool: read_file, args: {path: a}}', []],
  ['invoke: {tool: read_file, args: {file: a}}', ['WIRE-001', 'WIRE-001']],
  ['invoke: {tool: read_file, args: {path: 1}}', ['COMP-004']],
  ['invoke: {tool: read_fiel}', ['WIRE-006']],
])('a step with %s', async (keys, expected) => {
  expect(await codes(steps(`name: c, ${keys}`))).toEqual(expected);
});

test('a mismatch names the path and both types', async () => {
  const returns = 'returns: {type: object, properties: {n: {type: string}}}';
  const { message } = await finding({ w: steps(`name: c, workflow: child, args: {n: 1}, ${returns}`), child });
  expect(message).toContain('at /n, integer does not fit string');
});

test('outputs are held to a stated schema', async () => {
  const pinned = (type) =>
    `output: {schema: {type: object, properties: {a: {type: ${type}}}}}\noutputs: [a]\n${steps(`name: a, ${RUN}`)}`;
  expect(await codes(pinned('string'))).toEqual([]);
  expect(await finding(pinned('integer'))).toMatchObject({ code: 'COMP-004', line: 2 });
});

test('a cycle is printed once, and counts the workflows of an agent', async () => {
  const call = (name) => steps(`name: c, workflow: ${name}`);
  const { code, message } = await finding({
    w: call('a'),
    a: call('b'),
    b: steps('name: c, agent: dev, workflows: [a]'),
  });
  expect([code, message]).toEqual(['COMP-003', expect.stringContaining('a → b → a')]);
  expect(await codes({ w: call('w') })).toEqual(['COMP-003']);
});

test('a chain that is too deep is refused once, however long it is', async () => {
  const chain = (length) =>
    Object.fromEntries(
      Array.from({ length }, (_, at) => [
        `w${at}`,
        steps(`name: c, ${at + 1 < length ? `workflow: w${at + 1}` : RUN}`),
      ]),
    );
  expect(await codes(chain(16))).toEqual([]);
  expect(await codes(chain(17))).toEqual(['SEC-003']);
  expect(await codes(chain(3000))).toEqual(['SEC-003']);
});

test.each([
  ['agent: review', '', []],
  [RUN, '', ['COMP-005']],
  ['agent: dev', '', ['COMP-005']],
  ['agent: dev', ", permits: {read: ['**']}", []],
  ['agent: review', ', human_gate: true', []],
  ['agent: review, human_gate: true', '', ['COMP-005']],
  ['agent: review, inputs: [run.dir]', '', ['COMP-005']],
  ["invoke: {tool: fetch, args: {url: 'https://example.com'}}", '', ['COMP-005']],
])('caching a callee with %s%s', async (keys, call, expected) => {
  expect(
    await codes({ w: steps(`name: c, workflow: leaf, cache: true${call}`), leaf: steps(`name: a, ${keys}`) }),
  ).toEqual(expected);
});

const STATED = 'output: {schema: {type: object, properties: {a: {type: string}}, required: [a]}}\n';
const lint = `inputs: [{name: n, type: integer}]\n${STATED}outputs: [a]\n${steps('name: a, agent: review, inputs: [input.n]')}`;
const body = (more = '') => `outputs: [a]\n${steps(`name: a, ${RUN}${more}`)}`;

test.each([
  ['that fits', { 'lint@fast': body(), lint }, []],
  ['with another output type', { 'lint@fast': body(', returns: integer'), lint }, ['COMP-004']],
  ['that lacks an output', { 'lint@fast': steps(`name: a, ${RUN}`), lint }, ['COMP-004']],
  ['with a narrower input', { 'lint@fast': `inputs: [{name: n, type: {const: 1}}]\n${body()}`, lint }, ['COMP-004']],
  ['that needs more', { 'lint@fast': `inputs: [{name: m}]\n${body(', inputs: [input.m]')}`, lint }, ['COMP-004']],
  ['with no contract', { 'lint@fast': body() }, ['COMP-004']],
  ['whose contract states no outputs', { 'lint@fast': body(), lint: body() }, ['COMP-004']],
  ['beside a contract that states no outputs', { lint: body(), 'lint@fast': body() }, ['COMP-004']],
])('an implementation %s', async (_, files, expected) => {
  expect(await codes(files)).toEqual(expected);
});

test('an implementation takes the inputs and the output type of its contract', async () => {
  const { workflows } = (await checked({ 'lint@fast': body(), lint })).program();
  expect(Object.keys(workflows)).toEqual(['lint@fast']);
  expect(workflows['lint@fast'].contract).toMatchObject({ inputs: { required: ['n'] }, outputs: { required: ['a'] } });
});

const onlyEcho = { read: [], write: [], exec: ['echo'], net: [], tools: [], secrets: true };
const goal = { name: 'goal', source: { kind: 'value', value: 'x' }, required: true };

test.each([
  ['that fits', steps(`name: a, ${RUN}`), {}, []],
  ['beyond its authority', steps(`name: a, ${RUN}`), { permits: [onlyEcho] }, ['COMP-002']],
  ['with a secret', steps('name: a, script: {command: echo, secrets: [KEY]}'), {}, ['COMP-002']],
  [
    'with an unbound input',
    `inputs: [{name: goal}]\n${steps(`name: a, ${RUN}, inputs: [input.goal]`)}`,
    {},
    ['WIRE-001'],
  ],
  ['without a bound input', steps(`name: a, ${RUN}`), { step: { inputs: [goal] } }, ['WIRE-001']],
  ['with other outputs', steps(`name: a, ${RUN}`), { step: { returns: { required: ['a'] } } }, ['COMP-004']],
  ['that is cached', steps(`name: a, ${RUN}`), { step: { cache: true } }, ['COMP-005']],
  ['too deep', steps('name: a, workflow: leaf'), { depth: 15 }, ['SEC-003']],
])('a generated workflow %s', async (_, made, { permits = [], step, depth = 1 }, expected) => {
  const arrival = { step: { inputs: [], ...step }, authority: { ...USER_AUTHORITY, permits }, depth };
  expect(await codes({ made, leaf: steps(`name: a, ${RUN}`) }, { arrival })).toEqual(expected);
});
