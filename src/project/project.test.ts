import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { scratch, until } from '../../test/scratch.ts';
import { openProject } from './project.ts';

function open(files, tools = {}, env = {}) {
  const folder = scratch(files, env);
  const project = openProject({ ...folder.options, tools });
  onTestFinished(() => project.close());
  return { folder, project };
}

/** A tool that waits until the test lets it go. */
function latch() {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const tool = { calls: 0, run: () => (tool.calls++, released) };
  return { tool, release };
}

const refusal = (code, message = '') => ({ code, message: expect.stringContaining(message) });
const gated = `
steps:
  - {name: one, human_gate: {before: true}, invoke: {tool: note}}
  - {name: two, human_gate: {before: true}, invoke: {tool: note}}`;
const gateBesideWork = `
steps:
  - name: both
    parallel:
      - {name: slow, invoke: {tool: slow}}
      - {name: ship, human_gate: {before: true}, invoke: {tool: note}}`;

function noting() {
  const note = { calls: 0, run: () => ++note.calls };
  return note;
}

test('of two decisions at once, one counts and the other is refused', async () => {
  const note = noting();
  const { project } = open({ gated }, { note });
  const { run } = await project.run('gated');
  const settled = await Promise.allSettled([
    project.approve(run, { at: 'one#1' }),
    project.reject(run, { at: 'one#1' }),
  ]);
  expect(settled.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
  const { holds } = await project.summary(run);
  const expected = settled[0].status === 'fulfilled' ? [1, ['two#1']] : [0, []];
  expect([note.calls, holds.map(({ address }) => address)]).toEqual(expected);
});

test('a decision reaches the process that drives the run', async () => {
  const [note, { tool: slow, release }] = [noting(), latch()];
  const { folder, project } = open({ w: gateBesideWork }, { note, slow });
  const { run, finished } = await project.start('w');
  const other = openProject(folder.options);
  await until(async () => (await other.summary(run)).holds.length === 1);
  expect((await other.approve(run)).status).toBe('running');
  await until(() => note.calls === 1);
  release();
  expect((await finished).status).toBe('succeeded');
  other.close();
});

test('a cancel stops work in flight, and the run is then closed to all requests', async () => {
  const { tool: slow } = latch();
  const { project } = open({ w: gateBesideWork }, { note: noting(), slow });
  const { run, finished } = await project.start('w');
  await until(() => slow.calls === 1);
  expect((await project.cancel(run)).status).toBe('cancelled');
  expect((await finished).status).toBe('cancelled');
  for (const request of ['approve', 'resume', 'cancel'])
    await expect(project[request](run)).rejects.toMatchObject(refusal('RUN-011'));
  await expect(project.steer(run, 'Hello')).rejects.toMatchObject(refusal('RUN-011'));
});

test('an abort leaves the run interrupted, and a resume repeats the call with its key', async () => {
  const keys = [];
  const stop = new AbortController();
  const work = { run: (_, { key }) => (keys.push(key) > 1 ? 'done' : new Promise(() => stop.abort())) };
  const { project } = open({ w: 'outputs: [a]\nsteps: [{name: a, invoke: {tool: work}}]' }, { work });
  const { run, status } = await project.run('w', { signal: stop.signal });
  expect(status).toBe('interrupted');
  expect((await project.resume(run)).outputs).toEqual({ a: 'done' });
  expect(keys).toEqual([keys[0], keys[0]]);
});

test('with several holds open, a decision has to name one', async () => {
  const w =
    'inputs: [{name: all, type: "string[]"}]\nsteps: [{name: each, for_each: {items: input.all, as: x}, ask: "Name?"}]';
  const { project } = open({ w });
  const { run } = await project.run('w', { inputs: { all: ['a', 'b'] } });
  await expect(project.answer(run, 'x')).rejects.toMatchObject(refusal('RUN-011', '--at each#1[1]'));
  await expect(project.approve(run, { at: 'each#1[0]' })).rejects.toMatchObject(refusal('RUN-011', 'no open gate'));
  await expect(project.answer(run, 7, { at: 'each#1[0]' })).rejects.toMatchObject(refusal('RUN-002'));
  expect((await project.answer(run, 'x', { at: 'each#1[1]' })).holds).toMatchObject([{ address: 'each#1[0]' }]);
});

test('only an approver decides, whatever USER says', async () => {
  const w = 'steps: [{name: a, human_gate: {before: true, approvers: [release-manager]}, decide: "1"}]';
  const { project } = open({ w }, {}, { USER: 'release-manager', LOGNAME: 'release-manager' });
  const { run } = await project.run('w');
  await expect(project.approve(run)).rejects.toMatchObject(refusal('SEC-004', 'release-manager'));
  expect((await project.summary(run)).status).toBe('held');
});

test('a process that lacks a secret or a function tool uses up no decision', async () => {
  const w = `steps: [{name: a, human_gate: {before: true}, invoke: {tool: note}}, {name: b, script: {command: 'true', secrets: [TOKEN]}}]`;
  const note = noting();
  const { folder, project } = open({ w }, { note }, { TOKEN: 'token-0123456789' });
  const { run } = await project.run('w');
  const lacking = [
    [{ env: folder.env }, 'RUN-011'],
    [{ env: { ...folder.env, TOKEN: undefined }, tools: { note } }, 'RUN-003'],
  ];
  for (const [options, code] of lacking) {
    const other = openProject({ cwd: folder.dir, ...options });
    await expect(other.approve(run)).rejects.toMatchObject(refusal(code));
    other.close();
  }
  expect((await project.approve(run)).status).toBe('succeeded');
});

test('a refused run leaves no record', async () => {
  const { project } = open({
    w: 'inputs: [{name: n, type: integer}]\nsteps: [{name: a, agent: dev, prompt: "{{ input.n }}"}]',
  });
  const inputs = { n: 1 };
  const cases = [
    ['nothing', {}, 'COMP-001'],
    ['w', { inputs: { n: 'one' } }, 'RUN-002'],
    ['w', { inputs }, 'RUN-006'],
    ['w', { inputs, answers: 'absent.yaml' }, 'RUN-011'],
    ['w', { inputs, answers: {}, budget: { usd: -1 } }, 'RUN-011'],
    ['w', { inputs, answers: {}, step: 'a..b' }, 'RUN-011'],
    ['w', { inputs, answers: {}, step: 'a.b' }, 'RUN-011'],
  ];
  for (const [name, options, code] of cases)
    await expect(project.run(name, options)).rejects.toMatchObject(refusal(code));
  expect(await project.runs()).toEqual([]);
});

test('a budget in USD is refused for a model without a price', async () => {
  const config = 'model: local/x\nproviders: {local: {type: openai-compatible, base_url: "http://127.0.0.1:9/v1"}}';
  const { project } = open({ '.heddle/config.yaml': config, w: 'steps: [{name: a, agent: dev, budget: {usd: 1}}]' });
  await expect(project.run('w')).rejects.toMatchObject(refusal('SEC-006', '"prices"'));
});

test('a listener that throws does not fail the run', async () => {
  const { project } = open({ w: 'steps: [{name: a, agent: dev}]' });
  const fail = () => {
    throw new Error('A broken view');
  };
  const answers = { a: { text: 'Done.' } };
  expect((await project.run('w', { answers, onEvent: async () => fail(), onText: fail })).status).toBe('succeeded');
});

test("a function tool's result is JSON with no secret in it, and it cannot change another step's value", async () => {
  const w = `
outputs: [first, second]
steps:
  - {name: first, invoke: {tool: make}}
  - {name: second, inputs: {made: first}, invoke: {tool: spoil}}`;
  const tools = {
    make: { run: () => ({ when: new Date(0), gone: undefined, 'key-0123456789': 'key-0123456789' }) },
    spoil: { run: ({ made }) => (delete made.when, null) },
  };
  const { project } = open({ w }, tools, { OPENAI_API_KEY: 'key-0123456789' });
  const { outputs } = await project.run('w');
  expect(outputs).toMatchObject({ first: { when: '1970-01-01T00:00:00.000Z' }, second: null });
  expect(JSON.stringify(outputs)).not.toContain('key-0123456789');
});

test('a run enters at a nested step, with the values and reports of an earlier one', async () => {
  const child = 'steps: [{name: plan, agent: architect}, {name: build, agent: dev, prompt: "Follow {{ plan }}"}]';
  const { project } = open({ child, w: 'steps: [{name: before, agent: dev}, {name: call, workflow: child}]' });
  const earlier = await project.run('child', {
    answers: { plan: { text: 'the old plan' }, build: { text: 'half built' } },
  });
  const { run } = await project.run('w', {
    step: 'call.build',
    reuse: earlier.run.slice(0, 6),
    answers: { '*': { text: 'Done.' } },
  });
  for (const id of [run, (await project.fork(run, { from: 'call#1' })).run]) {
    expect((await project.show(id)).steps.map(({ address }) => address)).toEqual(['call#1', 'call#1/build#1']);
    expect((await project.step(id, 'call#1/build#1')).prompt).toMatch(/Follow the old plan[^]*half built/);
  }
});

test("a fork reuses up to an address, and takes today's defaults", async () => {
  const w = (word) => `
inputs: [{name: word, default: ${word}}]
outputs: {word: input.word}
steps: [{name: a, agent: review}, {name: b, agent: review}]`;
  const { folder, project } = open({ w: w('old') });
  const { run } = await project.run('w', { answers: { '*': { text: 'Seen.' } } });
  folder.write('w', w('new'));
  const fork = await project.fork(run, { from: 'b#1' });
  expect(fork.outputs).toEqual({ word: 'new' });
  expect((await project.show(fork.run)).steps.map(({ reused }) => reused)).toEqual([true, false]);
  await expect(project.fork(run, { from: 'c#1' })).rejects.toMatchObject(refusal('RUN-011', 'no step'));
});

test('a run in a worktree commits at each stop, and leaves the checkout alone', async () => {
  const { folder, project } = open({ w: 'steps: [{name: a, agent: dev, human_gate: true}]' });
  const answers = {
    a: { text: 'Done.', calls: [{ tool: 'write_file', args: { path: 'new.txt', content: 'hello\n' } }] },
  };
  const { run, holds } = await project.run('w', { answers, worktree: true, task: 'Say hello' });
  expect(holds[0].diff).toContain('+hello');
  expect([folder.exists('new.txt'), folder.git('show', `heddle/${run}:new.txt`)]).toEqual([false, 'hello\n']);
  await project.approve(run);
  expect(await project.prune()).toEqual([]);
  expect(await project.prune({ olderThanDays: 0 })).toEqual([run]);
  folder.git('checkout', '-q', `heddle/${run}`);
  expect(folder.git('log', '--format=%s')).toBe('Say hello\nStart\n');
});

test('a resumed run does not take off beside another implementation', async () => {
  const release = 'output: {schema: {type: object}}\nsteps: [{name: a, invoke: {tool: note}, human_gate: true}]';
  let works = false;
  const note = { run: () => works || Promise.reject(new Error('Down')) };
  const { project } = open({ release, '.heddle/workflows/release@blue.yaml': release }, { note });
  const failed = await project.run('release');
  works = true;
  const blue = await project.run('release@blue');
  await expect(project.resume(failed.run)).rejects.toMatchObject(refusal('IMPL-001', blue.run));
  await project.approve(blue.run);
  expect((await project.resume(failed.run)).status).toBe('held');
});

test('an output whose step was skipped by the entry is null', async () => {
  const { project } = open({ w: 'outputs: [a, b]\nsteps: [{name: a, decide: "1"}, {name: b, decide: "2"}]' });
  expect(await project.run('w', { step: 'b' })).toMatchObject({ status: 'succeeded', outputs: { a: null, b: 2 } });
});

test('a check of the whole project reports a workflow that cannot be read', async () => {
  const { folder, project } = open({});
  fs.mkdirSync(`${folder.dir}/.heddle/workflows`);
  fs.symlinkSync('absent.yaml', `${folder.dir}/.heddle/workflows/lost.yaml`);
  expect(await project.check()).toMatchObject([{ severity: 'error', file: expect.stringContaining('lost') }]);
});

test('an error that an effect throws has the address of its step', async () => {
  const { project } = open({ missing: 'steps: [{name: start, script: {command: no-such-program}}]' });
  expect((await project.run('missing')).error).toMatchObject({ code: 'RUN-001', address: 'start#1' });
});

test("a command's number that cannot be kept exactly is a warning on its step", async () => {
  const echo = (name, json) => `{name: ${name}, script: {command: echo, args: ['${json}']}, returns: object}`;
  const steps = [echo('large', '{"id": 9007199254740993}'), echo('quoted', '{"id": "9007199254740993"}')];
  const { project } = open({ ids: `steps: [${steps.join()}]` });
  const shown = await project.show((await project.run('ids')).run);
  expect(shown.steps.map(({ warnings }) => warnings)).toEqual([[expect.stringContaining('9007199254740993')], []]);
});

test("a person's words reach a scripted agent too, and stand in its recorded context", async () => {
  const { project } = open({ steered: 'steps: [{name: one, agent: po, human_gate: true}, {name: two, agent: po}]' });
  const { run } = await project.run('steered', { answers: { '*': { text: 'Done.' } } });
  await project.steer(run, 'Keep it short.');
  await project.approve(run);
  expect((await project.step(run, 'two#1')).prompt).toMatch(/says:\nKeep it short\.$/);
  expect((await project.step(run, 'one#1')).prompt).not.toContain('Keep it short.');
});

test('options of the wrong type are refused, and not dropped', async () => {
  const { project } = open({ w: 'steps: [{name: done, decide: "true"}]' });
  await expect(project.run('w', { budget: 5 })).rejects.toMatchObject(refusal('RUN-011', '{usd: 5}'));
  await expect(project.run('w', { task: { a: 1 } })).rejects.toMatchObject(refusal('RUN-011', 'text'));
  await expect(project.run('w', { inputs: { n: 1n } })).rejects.toMatchObject(refusal('RUN-002', 'JSON'));
  await expect(project.run({ name: 'w' })).rejects.toMatchObject(refusal('RUN-011', 'name'));
  expect(await project.runs()).toEqual([]);
});

test('a declared type takes more keys only where its schema says so', async () => {
  const type = (more) => `{properties: {n: {type: integer}}, required: [n]${more}}`;
  const inputs = `[{name: shut, type: ${type('')}}, {name: open, type: ${type(', additionalProperties: true')}}]`;
  const { project } = open({ w: `{inputs: ${inputs}, steps: [{name: done, decide: "true"}]}` });
  expect(fs.readFileSync(await project.types(), 'utf8')).toContain(
    '"shut": { "n": number }; "open": { "n": number; [key: string]: unknown }',
  );
});

test('a wide fan-out has all its items at work at once, and keeps their order', async () => {
  const items = Array.from({ length: 300 }, (_, index) => index);
  const waiting = [];
  const run = ({ item }) =>
    new Promise((resolve) => {
      if (waiting.unshift(() => resolve(item)) === items.length) for (const release of waiting) release();
    });
  const w = `inputs: [{name: items, type: 'integer[]'}]
outputs: [each]
steps: [{name: each, invoke: {tool: meet}, inputs: {item: item}, for_each: {items: input.items, concurrency: 300, max_items: 300}}]`;
  const { project } = open({ w }, { meet: { run } });
  expect((await project.run('w', { inputs: { items } })).outputs).toEqual({ each: items });
});
