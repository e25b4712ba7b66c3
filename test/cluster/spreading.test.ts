import { expect, test } from 'vitest';
import { until } from '../scratch.ts';
import { teams } from './team.fixture.ts';

const { team } = teams();

const over = (callee, more = '') => `inputs: [{name: items, type: "string[]"}]
outputs: [all]
steps:
  - {name: room, script: {command: mkdir, args: [-p, out]}}
  - {name: all, workflow: ${callee}, args: {item: "{{ item }}"}, for_each: {items: input.items, concurrency: 24}}
${more}`;
const callee = (...steps) => `inputs: [{name: item}]\noutputs: [last]\nsteps: [${steps.join(', ')}]`;
const shell = (name, script, more = '') =>
  `{name: ${name}, script: {command: sh, args: [-c, ${JSON.stringify(script)}], env: {I: "{{ input.item }}", D: "{{ run.dir }}"}${more}}}`;
const items = (count, prefix = 'i') => Array.from({ length: count }, (_, at) => `${prefix}${at}`);
const ASK = callee('{name: last, agent: review, prompt: "Utter {{ input.item }}"}');

test('items fill the slots of every worker, within one budget, and their files come back', async () => {
  const gather = `  - {name: sum, script: {command: sh, args: [-c, 'cat out/* "$D"/* > sum.txt'], env: {D: "{{ run.dir }}"}}}`;
  const project = await team(
    {
      '.gitignore': 'deps/\nbuilt-*\n',
      ask: ASK,
      asks: over('ask'),
      build: callee(
        shell('build', 'cp deps/lib built-$I'),
        shell('last', 'cat built-$I > out/$I; echo $I > "$D/$I"; echo "$D"'),
      ),
      builds: over('build', gather),
      clash: callee(shell('last', 'sh mark.sh clash true; echo $I > same.txt')),
      clashes: over('clash'),
      gated: callee(shell('before', 'true'), '{name: last, decide: "true", human_gate: true}'),
      gates: over('gated'),
      write: callee('{name: edit, agent: dev}', shell('last', 'cp out/$I.txt out/$I.copy')),
      writes: over('write'),
    },
    {
      config:
        'setup: [[sh, -c, "mkdir -p deps; echo lib > deps/lib"]]\nmerge: {verify: [sh, -c, "! test -e out/bad.txt"]}',
    },
  );
  const { library, world } = project;
  await project.workers({ args: ['--slots', '2'] });

  world.barred.add('*');
  const { run, finished } = await library.start('asks', { inputs: { items: items(12) }, budget: { usd: 8 } });
  await until(() => world.open === 6);
  expect(
    world.seen
      .map(({ by }) => by)
      .sort()
      .join(''),
  ).toBe('aabbcc');
  world.barred.clear();
  expect(await finished).toMatchObject({ status: 'held', holds: [{ reason: 'budget' }], usage: { usd: 8 } });
  const asked = await library.resume(run, { budget: { usd: 12 } });
  expect(asked.outputs.all).toEqual(items(12).map((last) => ({ last })));
  expect([world.names(), world.most]).toEqual([items(12).sort(), 6]);
  expect(await library.verify(run)).toMatchObject({ ok: true });

  const built = await library.run('builds', { inputs: { items: items(4) } });
  expect(built.error).toBeUndefined();
  expect(project.read('sum.txt')).toBe('lib\nlib\nlib\nlib\ni0\ni1\ni2\ni3\n');
  expect(built.outputs.all[0].last).toContain(`${built.run}/files`);

  world.barred.add('clash');
  const clashing = await library.start('clashes', { inputs: { items: items(2) } });
  await project.reached('clash', 2);
  world.barred.clear();
  expect((await clashing.finished).error).toMatchObject({
    code: 'RUN-009',
    message: expect.stringContaining('same.txt'),
  });

  // More items are held than there are slots.
  expect((await library.run('gates', { inputs: { items: items(7) } })).holds).toHaveLength(7);

  const edit = (name) => ({ calls: [{ tool: 'write_file', args: { path: `out/${name}.txt`, content: name } }] });
  const names = ['x', 'bad', 'y'];
  const answers = Object.fromEntries(names.map((name, at) => [`all#1[${at}]/edit#1`, edit(name)]));
  const written = await library.run('writes', { inputs: { items: names }, answers });
  expect(written.error).toMatchObject({ code: 'RUN-009', address: 'all#1[1]' });
  expect(names.map((name) => project.exists(`out/${name}.copy`))).toEqual([true, false, true]);
});

test("a run's own limit holds across workers", async () => {
  const project = await team({ ask: ASK, asks: over('ask') }, { config: 'limits: {max_concurrent_agents: 3}' });
  await project.workers({ args: ['--slots', '2'] });
  project.world.barred.add('*');
  const { finished } = await project.library.start('asks', { inputs: { items: items(9) } });
  await until(() => project.world.open === 3);
  await new Promise((next) => setTimeout(next, 1500));
  project.world.barred.clear();
  expect([(await finished).status, project.world.most]).toEqual(['succeeded', 3]);
});

test('an item whose worker is lost goes on, though every slot that is left waits for its turn with the model', async () => {
  const config = 'limits: {max_concurrent_agents: 1}';
  const project = await team({ ask: ASK, asks: over('ask') }, { config, lease: 6 });
  const { library, world } = project;
  const workers = await project.workers({ args: ['--slots', '1'] });
  for (const name of items(6)) world.barred.add(name);
  const { finished } = await library.start('asks', { inputs: { items: items(6) } });
  for (let at = 0; ; at++) {
    await until(() => world.seen[at]);
    const { name, by } = world.seen[at];
    if (workers[by].log.includes('taken up')) world.barred.delete(name);
    else if (workers[by].signal('SIGKILL')) break;
  }
  world.barred.clear();
  expect(await finished).toMatchObject({ status: 'succeeded', usage: { usd: 7 } });
});

test('a lost worker costs only its own items: a call is charged and made again, and a "once" command holds', async () => {
  const deploy = shell('last', 'sh mark.sh deploy-$I true', ', once: true');
  const both = callee('{name: ask, agent: review, prompt: "Utter {{ input.item }}"}', deploy);
  const project = await team({ both, each: over('both') }, { lease: 6 });
  const { library, world } = project;
  const workers = await project.workers({ args: ['--slots', '1'] });
  for (const name of items(3)) world.barred.add(name).add(`deploy-${name}`);
  const { run, finished } = await library.start('each', { inputs: { items: items(3) } });
  await until(() => world.open === 3);
  const [killed, frozen] = world.seen.filter(({ by }) => !workers[by].log.includes('taken up'));
  world.barred.delete(frozen.name);
  const deploying = await project.reached(`deploy-${frozen.name}`);
  workers[killed.by].signal('SIGKILL');
  workers[frozen.by].signal('SIGSTOP');
  for (const name of world.barred) if (name !== deploying.name) world.barred.delete(name);
  expect(await finished).toMatchObject({ status: 'held', holds: [{ reason: 'interrupted:last' }], usage: { usd: 4 } });
  workers[frozen.by].signal('SIGCONT');
  await until(() => !deploying.isOpen);
  world.barred.clear();
  expect(await library.resume(run)).toMatchObject({ status: 'succeeded' });
  const once = items(3).flatMap((name) => [name, `deploy-${name}`]);
  expect(world.names()).toEqual([...once, killed.name, deploying.name].sort());
  expect(await library.verify(run)).toMatchObject({ ok: true });
});
