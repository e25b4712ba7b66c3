import { expect, test, vi } from 'vitest';
import { DEFAULT_LIMITS } from '../program/settings.ts';
import { checked, codes, contract, finding, on, RUN, sourcesOf, steps } from './check.fixture.ts';
import { check } from './check.ts';
import { interfaceOf } from './interface.ts';

const mcp = (name) => ({ name, description: '', input: { type: 'object' }, output: {}, needs: 'tools' });
const leaf = steps(`name: a, ${RUN}`);

test('a program is plain JSON, with what its root reaches and nothing else', async () => {
  const w = steps(
    'name: a, agent: dev, skill: [tone], tools: [read_file, "mcp:docs/*"], workflows: ["le*"]',
    'name: b, agent: dev, tools: [], continue: a',
  );
  const options = { skills: { tone: 'Brief.', other: 'No.' }, tools: [mcp('mcp:docs/find'), mcp('mcp:mail/send')] };
  const program = (await checked({ w, leaf, other: leaf }, options)).program();
  expect(JSON.parse(JSON.stringify(program))).toStrictEqual(program);
  expect([program.workflows, program.roles, program.skills, program.tools].map(Object.keys)).toEqual([
    ['w', 'leaf'],
    ['dev'],
    ['tone'],
    ['mcp:docs/find', 'read_file'],
  ]);
  expect(program.workflows.w.steps).toMatchObject([
    { workflows: { wf_leaf: 'leaf' }, writes: false, continued: true },
    { continues: 'a' },
  ]);
});

test('a role has its usual tools until the config gives it others, and may consult every role', async () => {
  const text = steps('name: a, agent: dev', 'name: b, agent: review');
  const writers = async (options) =>
    (await checked(text, options)).program().workflows.w.steps.map(({ writes }) => writes);
  expect(await writers()).toEqual([true, false]);
  expect(
    await writers({ settings: { agents: { dev: { tools: ['search'] }, review: { tools: ['*_file'] } } } }),
  ).toEqual([false, true]);
  expect(Object.keys((await checked(steps('name: a, agent: dev'))).program().roles)).toEqual(['dev', 'review']);
});

test('a glob that takes in something new no longer matches its pin', async () => {
  const w = steps('name: both, parallel: [{name: a, agent: dev, workflows: ["*"]}]');
  const [pin] = (await checked({ w, leaf })).capabilities;
  expect(pin).toMatchObject({ workflow: 'w', step: 'both.a', workflows: ['leaf'] });
  const pins = { [pin.step]: pin.hash };
  expect(await codes({ w, leaf }, { pins })).toEqual([]);
  expect(await finding({ w, leaf, deploy: leaf }, { pins })).toMatchObject({
    code: 'COMP-001',
    hint: expect.stringContaining('wf_deploy'),
  });
});

test('a broken file stops its callers, and no other workflow', async () => {
  const sources = sourcesOf({ caller: steps('name: c, workflow: broken, args: {x: 1}'), broken: 'steps: [', leaf });
  const [caller, , sound] = sources.workflowNames().map(sources.workflow);
  const result = await check(sources, [caller, sound]);
  expect(result.diagnostics.map(({ file, code }) => [file, code])).toEqual([['broken.yaml', 'PARSE-001']]);
  expect(() => result.program(caller)).toThrow('broken.yaml:1:');
  expect(result.program(sound).root).toBe('leaf');
});

test('work follows the number of files, and not of call paths', async () => {
  const names = ['a', 'b', 'c', 'd'];
  const level = (next) => `outputs: [${names.join()}]\n${steps(...names.map((name) => `name: ${name}, ${next}`))}`;
  const files = Object.fromEntries(
    Array.from({ length: 16 }, (_, at) => [`w${at}`, level(at < 15 ? `workflow: w${at + 1}` : RUN)]),
  );
  const sources = sourcesOf(files);
  const root = sources.workflow('w0');
  const lookups = vi.spyOn(sources, 'workflow');
  const program = (await check(sources, [root])).program(root);
  expect(lookups).toHaveBeenCalledTimes(60);
  expect(program.workflows.w0.contract.bounds.commands).toBe(4 ** 16);
  expect(JSON.stringify(program).length).toBeLessThan(2_000_000);
});

test('a long loop of steps that read each other needs no deep stack', async () => {
  const lines = Array.from(
    { length: 3000 },
    (_, at) => `name: s${at}, inputs: {n: {ref: s${(at + 1) % 3000}, required: false}}, decide: n`,
  );
  const { bounds } = await contract(steps(...lines, `name: last, ${RUN}, ${on({ pass: null, fail: 's0' })}`));
  expect(bounds.commands).toBe(10);
});

test("a file's interface needs none of its callees", async () => {
  const file = sourcesOf({
    w: `description: Hi\ninputs: [{name: n, default: x}]\n${steps('name: c, workflow: ghost')}`,
  }).workflow('w');
  expect(await interfaceOf(file, DEFAULT_LIMITS)).toMatchObject({
    description: 'Hi',
    inputs: [{ name: 'n', required: false }],
    diagnostics: [],
  });
});
