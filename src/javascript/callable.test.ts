import { expect, test } from 'vitest';
import { SCRIPT, SEEN, scripting, write } from './script.fixture.ts';

const TYPED = `export const meta = {
  workflows: ['twice'],
  input: { type: 'object', properties: { n: { type: 'integer', default: 2 } }, additionalProperties: false },
  output: { type: 'integer' },
}
await agent('Think.')
return (await workflow('twice', args)).doubled`;
const twice =
  'inputs: [{name: n, type: integer}]\noutputs: {doubled: d}\nsteps: [{name: d, inputs: {n: input.n}, decide: n * 2}]';
const caller = (args) => `outputs: {got: call.result}\nsteps: [{name: call, workflow: w, args: ${args}}]`;

test('YAML calls a script that calls YAML, with types on the way in and out', async () => {
  const files = { [SCRIPT]: TYPED, twice, good: caller('{n: 4}'), bad: caller('{n: four, m: 1}') };
  const { project, addresses } = scripting(files, 'limits: {script_agent_calls: 7}');
  const summary = await project.run('good', { answers: SEEN });
  expect(summary.outputs).toEqual({ got: 8 });
  expect(await addresses(summary)).toEqual(['call#1', 'call#1/agent#1', 'call#1/twice#1', 'call#1/twice#1/d#1']);
  expect((await project.verify(summary.run)).ok).toBe(true);
  expect((await project.check(['bad'])).map(({ code }) => code)).toEqual(['COMP-004', 'WIRE-001']);
  expect(await project.explain('w')).toMatchObject({
    parameters: [{ name: 'n', default: 2 }],
    outputs: { properties: { result: { type: 'integer' } } },
    errors: expect.arrayContaining(['RUN-008']),
    bounds: { agent_turns: 7, depth: 2 },
  });
});

test('a result that does not fit meta.output fails, and so does a call that meta does not list', async () => {
  const { run } = scripting({ twice });
  expect((await run("export const meta = { output: 'integer' }\nreturn 'one'")).error.code).toBe('RUN-002');
  expect((await run("await workflow('twice', { n: 1 })")).error.message).toMatch(/w\.js:1: .*not in meta\.workflows/);
});

test('a listed workflow can be named by its file, and no other can', async () => {
  const { run, place } = scripting({ '.claude/workflows/echo.js': 'return args.n', '.claude/workflows/other.js': '' });
  const call = (path) =>
    `export const meta = { workflows: ['echo'] }\nreturn workflow({ scriptPath: '${path}' }, { n: 1 })`;
  for (const top of ['', './', `${place.dir}/`]) {
    expect((await run(call(`${top}.claude/workflows/echo.js`))).outputs).toEqual({ result: { result: 1 } });
  }
  for (const path of ['.claude/workflows/other.js', 'elsewhere/.claude/workflows/echo.js']) {
    expect((await run(call(path))).error.message).toContain(`${path} is not the file of a workflow in meta.workflows`);
  }
});

test('a failed call leaves a warning, and fails a script that never awaits it', async () => {
  const { run } = scripting({ no: 'steps: [{name: stop, end: {status: failed, message: No.}}]' });
  const { warnings, error } = await run("export const meta = { workflows: ['no'] }\nworkflow('no')");
  expect(warnings).toEqual([expect.stringMatching(/w#1\/no#1.* failed \(RUN-012\)/)]);
  expect(error.message).toMatch(/w\.js:2: Nothing awaited or caught .*RUN-012/);
});

test.each([
  ['const a = 1\nconst b = ;', 'PARSE-001', 2],
  ["\nimport fs from 'fs'", 'PARSE-002', 2],
  ['const names = []\nexport const meta = {\n  workflows: names }', 'PARSE-002', 3],
  ["export const meta = {\n  workflows: ['ghost'] }", 'COMP-001', 2],
  ["export const meta = {\n  workflows: ['w'] }", 'COMP-003', 2],
])('the check finds the fault in %j', async (script, code, line) => {
  expect(await scripting({ [SCRIPT]: script }).project.check()).toMatchObject([{ code, line, file: SCRIPT }]);
});

test('the hash follows the code, and not its comments, layout, description or name', async () => {
  const { project } = scripting({
    '.heddle/workflows/a.js': "return agent('x')",
    '.heddle/workflows/b.js': 'export const meta = { description: "B" }\n// Ask.\nreturn agent( "x" );',
    '.heddle/workflows/c.js': "return agent('y')",
  });
  const [a, b, c] = await Promise.all(['a', 'b', 'c'].map(async (name) => (await project.explain(name)).hash));
  expect([a === b, a === c]).toEqual([true, false]);
});

test("Claude Code's folders serve scripts and roles, and hints choose tiers", async () => {
  const { project, place } = scripting({
    '.claude/workflows/look.js': `
      await agent(args, { label: 'own', agentType: 'critic', model: 'haiku' })
      await agent('x', { label: 'other', agentType: 'ghost', effort: 'xhigh' })`,
    '.claude/agents/critic.md': '---\nname: critic\ntools: Read\n---\nFind fault.',
  });
  const { run, warnings } = await project.run('look', {
    task: 'The parser.',
    answers: { '*': { calls: [write('new.txt')] } },
  });
  const [own, other] = await Promise.all(['own', 'other'].map((label) => project.step(run, `look#1/${label}#1`)));
  expect(own).toMatchObject({
    complexity: 'low',
    prompt: expect.stringMatching(/Find fault.*The parser/s),
    calls: [{ ok: false }],
  });
  expect([other.complexity, place.exists('new.txt')]).toEqual(['high', true]);
  expect(warnings).toEqual([expect.stringContaining('"ghost"')]);
});

test('a script that calls no agent needs no model', async () => {
  expect((await scripting().run('return 1', { answers: undefined })).outputs).toEqual({ result: 1 });
});
