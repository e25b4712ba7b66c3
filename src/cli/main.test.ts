import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { scratch, until } from '../../test/scratch.ts';

const greet = `description: Greets a person.
inputs:
  - {name: who, description: Whom to greet}
  - {name: tone, type: {enum: [warm, formal]}, default: warm}
outputs: {who: input.who, tone: input.tone}
steps: [{name: done, decide: 'true'}]`;
const gated = 'steps: [{name: plan, agent: architect, human_gate: true}]';
const waiting = 'steps: [{name: pause, wait: 600}]';

test('a refusal is one message or one document, with exit 2', async () => {
  const project = scratch({ broken: '\uFEFFsteps:\r\n  - {name: a, agnet: dev}\r\n' });
  const [typo, flag, broken] = await Promise.all([
    project.exec('heddle', 'chek'),
    project.heddle('runs', '--all'),
    project.exec('wf', 'broken'),
  ]);
  expect(typo).toEqual({
    exit: 2,
    stdout: '',
    stderr: 'error RUN-011: There is no command "chek". Did you mean "check"?\n',
  });
  expect(flag).toMatchObject({ exit: 2, error: { code: 'RUN-011' } });
  expect(broken.exit).toBe(2);
  expect(broken.stderr).toMatch(/broken\.yaml:2:15 .*\n.*agnet: dev}\n.*\^{5}\n.*hint: .*agent/);
  expect(broken.stderr.match(/Unknown key/g)).toHaveLength(1);
});

test("explain lists a tool's arguments", async () => {
  const { stdout } = await scratch().exec('heddle', 'explain', 'search');
  expect(stdout).toMatch(/Inputs\n {2}pattern <string.*regular expression.*\(required\)\n {2}path <string>/);
});

test('help as JSON is plain text', async () => {
  expect((await scratch().heddle('--help')).help).toMatch(/^Heddle runs/);
});

test('a number that would be rounded is refused', async () => {
  const project = scratch({
    id: 'inputs: [{name: n, type: integer}]\nsteps: [{name: a, inputs: [input.n], decide: n}]',
  });
  const ways = [
    ['--n', '9007199254740993'],
    ['--args', '{"n": 9007199254740993}'],
  ];
  for (const { exit, error } of await Promise.all(ways.map((flags) => project.heddle('run', 'id', ...flags))))
    expect([exit, error.message]).toEqual([2, expect.stringContaining('too large to keep exactly')]);
});

test('help and completion come from the inputs', async () => {
  const project = scratch({ greet });
  const script = `source <(heddle completion bash); COMP_LINE='wf greet --tone f'; COMP_POINT=17; _heddle wf f; echo "$COMPREPLY"`;
  const [help, names, choice] = await Promise.all([
    project.exec('wf', 'greet', '--help'),
    project.exec('heddle', '__complete', 'run', 'gr'),
    project.exec('bash', '-c', script),
  ]);
  expect(help.stdout).toMatch(/--who <string> +Whom to greet \(required\)\n.*--tone.*formal.*default: "warm"/);
  expect([names.stdout, choice.stdout]).toEqual(['greet\n', 'formal\n']);
});

test('a hold prints clean text, and a command that releases it', async () => {
  const project = scratch({ gated });
  const held = await project.exec('wf', 'gated', ...project.answers({ plan: { text: 'The \x1b[2Jplan\x07 [/b].' } }));
  expect(held.exit).toBe(3);
  expect(held.stdout).toContain('│ The plan [/b].');
  const approved = await project.exec('sh', '-c', /heddle approve .*/.exec(held.stdout)[0]);
  expect([approved.exit, approved.stdout]).toEqual([0, expect.stringContaining('gated succeeded')]);
});

test('a detached run goes on alone, and its log is followed to the end', async () => {
  const project = scratch({ waiting, greet });
  const [{ run, exit }, refused] = await Promise.all([
    project.heddle('run', 'waiting', '--detach'),
    project.heddle('run', 'greet', '--detach'),
  ]);
  const following = project.exec('heddle', 'log', run, '--follow', '--json');
  const cancelled = await project.heddle('cancel', run);
  expect([exit, cancelled.status]).toEqual([0, 'cancelled']);
  expect(JSON.parse((await following).stdout).at(-1)).toMatchObject({ type: 'run.stopped', status: 'cancelled' });
  expect(refused).toMatchObject({ exit: 2, error: { message: expect.stringContaining('who') } });
});

test('Ctrl-C leaves the run interrupted, with exit 130', async () => {
  const child = scratch({ waiting }).start('wf', 'waiting', '--json');
  let progress = '';
  child.stderr.on('data', (chunk) => (progress += chunk));
  await until(() => progress.includes('pause#1'));
  child.kill('SIGINT');
  const [stdout, [exit]] = await Promise.all([text(child.stdout), once(child, 'close')]);
  expect([exit, JSON.parse(stdout).status]).toEqual([130, 'interrupted']);
});

test('a reader that goes away fails neither a run nor a log', async () => {
  const project = scratch({ greet });
  const run = project.start('wf', 'greet', '--who', 'Ada');
  run.stdout.destroy();
  run.stderr.destroy();
  expect((await once(run, 'close'))[0]).toBe(0);
  const log = project.start('heddle', 'log', (await project.heddle('runs'))[0].run);
  log.stdout.destroy();
  expect(await Promise.all([text(log.stderr), once(log, 'close')])).toEqual(['', [0, null]]);
});

test.runIf(process.platform === 'linux')('a full disk under stdout is one message', async () => {
  const { exit, stderr } = await scratch().exec('sh', '-c', 'heddle --help > /dev/full');
  expect([exit, stderr]).toEqual([1, expect.stringMatching(/^.*The disk is full.*\n$/)]);
});

test('init writes a workflow that checks, and replaces nothing', async () => {
  const files = { 'package.json': '{"scripts": {"test": "true"}}', '.heddle/config.yaml': 'budget: {usd: 5}' };
  const project = scratch(files, { OPENAI_API_KEY: 'made-up-key-0123456789' });
  expect((await project.heddle('init')).written).toHaveLength(3);
  expect(project.read('.heddle/config.yaml')).toMatch(/^budget: {usd: 5}\nmodel: openai\/\S+\n$/);
  expect(project.read('change')).toContain('command: npm');
  const [checked, again] = await Promise.all([project.heddle('check', '--strict'), project.heddle('init')]);
  expect([checked.diagnostics, again.written]).toEqual([[], []]);
});

test('the demo fixes its test, and says what is scripted and who approved', async () => {
  const project = scratch();
  project.env.TMPDIR = project.top;
  const { exit, stdout, stderr } = await project.exec('heddle', 'demo');
  expect(stderr).toMatch(/scripted[^]*✗ reproduce#1[^]*approves its own gate[^]*✓ test#1[^]*✓ review#1/);
  expect([exit, stdout]).toEqual([0, expect.stringContaining('+  const extra')]);
});
