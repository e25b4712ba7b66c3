import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { scratch } from '../../../test/scratch.ts';
import { openProject } from '../project.ts';

function open(files, tools = {}) {
  const folder = scratch(files);
  const project = openProject({ ...folder.options, tools });
  onTestFinished(() => project.close());
  const reused = async ({ run }) =>
    (await project.show(run)).steps.flatMap((step) => (step.reused ? step.address : []));
  return { folder, project, reused };
}

const steps = (...lines) => `steps:\n${lines.map((line) => `  - {${line}}\n`).join('')}`;
const write = (path, content) => `invoke: {tool: write_file, args: {path: '${path}', content: ${content}}}`;
const read = (path) => `invoke: {tool: read_file, args: {path: '${path}'}}`;
const reader = `inputs: [{name: path}]\noutputs: [text]\n${steps(`name: text, ${read('{{ input.path }}')}`)}`;
const cached = (path) => `workflow: reader, cache: true, args: {path: '${path}'}`;

/** A file's time moves in ticks of a few milliseconds. */
const TICK_MS = 20;

test('a cached result lasts until an ignored file changes', async () => {
  const w = `outputs: [call.text]\n${steps(`name: call, ${cached('out/deep/report.txt')}`)}`;
  const { folder, project, reused } = open({ w, reader, '.gitignore': 'out/\n', 'out/deep/report.txt': 'old' });
  await project.run('w');
  expect(await reused(await project.run('w'))).toEqual(['call#1']);
  await sleep(TICK_MS);
  folder.write('out/deep/report.txt', 'new');
  expect((await project.run('w')).outputs).toEqual({ text: 'new' });
});

test("a call that is given the run's folder is not served from the cache", async () => {
  const path = '{{ run.dir }}/note';
  const turn = (word) => [`name: write_${word}, ${write(path, word)}`, `name: ${word}, ${cached(path)}`];
  const { project } = open({ reader, w: `outputs: [two.text]\n${steps(...turn('one'), ...turn('two'))}` });
  expect((await project.run('w')).outputs).toEqual({ text: 'two' });
});

test('a fork does not reuse a test of what it has built again into an ignored folder', async () => {
  const build = (word) => `name: build, ${write('out/app', word)}`;
  const w = (word) =>
    `outputs: [test]\n${steps('name: start, human_gate: true, wait: 0', build(word), `name: test, ${read('out/app')}`)}`;
  const { folder, project, reused } = open({ w: w('old'), '.gitignore': 'out/\n' });
  const { run } = await project.approve((await project.run('w')).run);
  async function fork() {
    const held = await project.fork(run);
    await sleep(TICK_MS);
    return project.approve(held.run);
  }
  expect(await reused(await fork())).toContain('test#1');
  folder.write('w', w('new'));
  expect((await fork()).outputs).toEqual({ test: 'new' });
});

test('what runs only once holds in a fork of a fork, and under another name', async () => {
  const w = (name) => steps('name: start, human_gate: true, wait: 0', `name: ${name}, invoke: {tool: pay}`);
  let payments = 0;
  const { folder, project } = open({ w: w('pay') }, { pay: { once: true, run: () => ++payments } });
  const { run } = await project.approve((await project.run('w')).run);
  const forkOfFork = await project.fork((await project.fork(run)).run);
  expect((await project.approve(forkOfFork.run)).holds).toMatchObject([{ reason: 'interrupted:pay' }]);
  folder.write('w', w('settle'));
  expect((await project.approve((await project.fork(run)).run)).holds).toMatchObject([
    { reason: 'interrupted:settle' },
  ]);
  expect(payments).toBe(1);
});

test('a fork from one item reuses those that started before it', async () => {
  const each = 'name: each, agent: review, for_each: {items: input.list}';
  const w = `inputs: [{name: list, type: 'integer[]', default: [1, 2, 3]}]\n${steps(each, 'name: last, agent: review')}`;
  const { project, reused } = open({ w });
  const { run } = await project.run('w', { answers: { '*': { text: 'Seen.' } } });
  expect(await reused(await project.fork(run, { from: 'each#1[1]' }))).toEqual(['each#1[0]']);
});

test('a function is safe to repeat only where it says so', async () => {
  const { project } = open({}, { silent: { run: () => 1 }, harmless: { once: false, run: () => 1 } });
  const repeats = async (name) => (await project.explain(name)).guarantees.safe_to_repeat;
  expect([await repeats('silent'), await repeats('harmless')]).toEqual([false, true]);
});

test('opening a pull request is safe to repeat', async () => {
  expect((await open({}).project.explain('open-pr')).guarantees.safe_to_repeat).toBe(true);
});

test.runIf(process.platform === 'linux')(
  'no command is called sandboxed on a machine that has no sandbox',
  async () => {
    const { dir, env } = scratch({ w: steps('name: a, invoke: {tool: shell, args: {command: date}}') });
    const project = openProject({ cwd: dir, env: { ...env, PATH: '' } });
    expect((await project.explain('w')).guarantees.sandboxed).toBe(false);
  },
);
