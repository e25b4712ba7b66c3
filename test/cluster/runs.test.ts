import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { openProject } from '../../src/index.ts';
import { connectPostgres } from '../../src/store/postgres/connection.ts';
import { until } from '../scratch.ts';
import { mark, teams } from './team.fixture.ts';

const { team } = teams();
const steps = (...list) => `steps: [${list.join(', ')}]`;
const GATE = '{name: gate, decide: "true", human_gate: true}';

test('install, a gate that is approved while no worker is up, then tests on another worker', async () => {
  const keep = `{name: keep, script: {command: sh, args: [-c, 'echo kept > "$D/note"'], env: {D: "{{ run.dir }}"}}}`;
  const tests = `{name: tests, script: {command: sh, args: [-c, 'cat deps/lib made.txt draft.txt "$D/note"; ls -d out'], env: {D: "{{ run.dir }}"}}}`;
  const project = await team(
    {
      '.gitignore': 'deps/\n',
      w: `outputs: [tests]\n${steps(mark('make', 'echo made > made.txt; mkdir out'), keep, GATE, tests)}`,
    },
    { config: 'setup: [[sh, mark.sh, install, "mkdir -p deps; echo lib > deps/lib"]]' },
  );
  project.write('draft.txt', 'uncommitted\n');
  const a = await project.worker('a');
  const held = await project.heddle('run', 'w');
  expect(held).toMatchObject({ exit: 3, holds: [{ address: 'gate#1', diff: expect.stringContaining('+made') }] });
  expect(project.read('made.txt')).toBe('made\n');
  a.signal('SIGTERM');
  expect(await a.exited).toEqual([0, null]);

  expect(await project.heddle('approve', held.run, '--detach')).toMatchObject({ exit: 0 });
  await project.worker('b');
  await until(async () => (await project.library.summary(held.run)).status === 'succeeded');
  expect((await project.heddle('show', held.run)).outputs).toEqual({ tests: 'lib\nmade\nuncommitted\nkept\nout\n' });
  expect(project.world.seen.map(({ name, by }) => `${name} ${by}`)).toEqual(['install a', 'make a', 'install b']);
  expect(await project.heddle('verify', held.run)).toMatchObject({ exit: 0, ok: true });
  expect(fs.readFileSync(path.join((await project.heddle('pull', held.run)).run_dir, 'note'), 'utf8')).toBe('kept\n');
});

test('the same operations work on a cluster', async () => {
  const project = await team({
    slow: steps(mark('first'), mark('slow'), mark('last')),
    nap: steps('{name: nap, wait: 7}', mark('woke')),
    flaky: steps(mark('before'), mark('flaky', 'test -e tried || { touch tried; false; }')),
    edit: steps(mark('edit', 'echo new >> README.md')),
    lint: `output: {schema: {type: object}}\n${steps(GATE)}`,
    'lint@fast': steps('{name: a, decide: "1"}'),
    think: steps('{name: think, agent: review, prompt: Utter hello}'),
  });
  const { library, world } = project;
  const worker = await project.worker('a');

  const napping = await library.start('nap');
  await until(() => worker.log.includes('nap: handed back'));
  expect((await library.runs()).map(({ status }) => status)).toEqual(['running']);

  world.barred.add('slow');
  const cancelled = await library.start('slow');
  const command = await project.reached('slow');
  expect(await library.cancel(cancelled.run)).toMatchObject({ status: 'cancelled' });
  await until(() => !command.isOpen);

  const interrupt = new AbortController();
  const paused = await library.start('slow', { signal: interrupt.signal });
  await project.reached('slow', 2);
  await expect(library.resume(paused.run)).rejects.toThrow('Another process is driving');
  interrupt.abort();
  expect(await paused.finished).toMatchObject({ status: 'interrupted' });
  world.barred.clear();
  expect(await library.resume(paused.run)).toMatchObject({ status: 'succeeded' });

  const failed = await library.run('flaky');
  expect(failed).toMatchObject({ status: 'failed', error: { code: 'RUN-001' } });
  expect(await library.resume(failed.run)).toMatchObject({ status: 'succeeded' });

  const heard = [];
  const thought = await library.run('think', { onText: (...said) => heard.push(said) });
  expect(heard).toEqual([['hello', 'think#1']]);
  expect(thought).toMatchObject({ status: 'succeeded', usage: { usd: 1 } });
  expect(await library.fork(thought.run)).toMatchObject({ status: 'succeeded', usage: { usd: 0 } });

  const apart = await library.run('edit', { worktree: true });
  expect([project.git('show', `${apart.branch}:README.md`), project.read('README.md')]).toEqual([
    'Scratch.\nnew\n',
    'Scratch.\n',
  ]);

  const held = await library.run('lint');
  const cwd = path.join(project.top, 'elsewhere');
  project.git('clone', '-q', '.', cwd);
  const colleague = openProject({ cwd, env: { ...project.env, HEDDLE_HOME: path.join(project.top, 'theirs') } });
  onTestFinished(() => colleague.close());
  await expect(colleague.run('lint@fast')).rejects.toMatchObject({ code: 'IMPL-001' });
  expect(await colleague.approve(held.run)).toMatchObject({ status: 'succeeded' });
  expect(await colleague.verify(thought.run)).toMatchObject({ ok: true });

  expect(await napping.finished).toMatchObject({ status: 'succeeded' });
  expect(world.names().join(' ')).toBe('before edit first first flaky flaky hello last slow slow slow woke');
  expect(await library.prune({ olderThanDays: 0 })).toHaveLength(8);
});

test('a run that a worker refuses has not started, and a decision that it refuses is not used', async () => {
  const project = await team({ deploy: steps(GATE, mark('uses', 'true', ', secrets: [DEPLOY]')) });
  const { library } = project;
  const refusal = { code: 'RUN-003', message: expect.stringContaining('DEPLOY') };

  // No worker is up, so its id is given out. A pause that nobody has heard is taken back by a resume.
  const interrupt = new AbortController();
  const early = await library.start('deploy', { signal: interrupt.signal });
  interrupt.abort();
  expect(await early.finished).toMatchObject({ status: 'interrupted' });
  const resumed = expect(library.resume(early.run)).rejects.toMatchObject(refusal);
  const lacking = await project.worker('a');
  await resumed;

  await expect(library.run('deploy', { worktree: true })).rejects.toMatchObject(refusal);
  expect(await library.runs()).toMatchObject([{ run: early.run, status: 'interrupted' }]);
  expect(project.git('branch', '--list', 'heddle/*')).toBe('');
  expect(await project.heddle('run', 'deploy')).toMatchObject({ exit: 2, error: refusal });

  lacking.signal('SIGTERM');
  await lacking.exited;
  const fit = await project.worker('b', { env: { DEPLOY: 'a-secret' } });
  expect(await library.resume(early.run)).toMatchObject({ status: 'held' });
  fit.signal('SIGTERM');
  await fit.exited;
  const last = await project.worker('a');
  expect(await project.heddle('approve', early.run)).toMatchObject({ exit: 2, error: refusal });
  expect(await library.summary(early.run)).toMatchObject({ status: 'held', holds: [{ address: 'gate#1' }] });

  last.signal('SIGKILL');
  expect(await project.heddle('cancel', early.run)).toMatchObject({ exit: 0, status: 'running' });
  await project.worker('b');
  await until(async () => (await library.summary(early.run)).status === 'cancelled');
});

test("a writer's gate and merge move from worker to worker, and a patch that is not merged comes back", async () => {
  const writer = (name, more = '') => `{name: ${name}, agent: dev, isolation: worktree${more}}`;
  const project = await team({ w: steps(writer('good', ', human_gate: true'), writer('bad')) });
  const { library } = project;
  const edit = (name) => [name, { calls: [{ tool: 'write_file', args: { path: `${name}.txt`, content: name } }] }];
  let worker = await project.worker('a');
  const moveTo = async (name) => {
    worker.signal('SIGKILL');
    worker = await project.worker(name);
  };
  const { run } = await library.run('w', { answers: Object.fromEntries(['good', 'bad'].map(edit)) });
  await moveTo('b');
  expect(await library.approve(run)).toMatchObject({ holds: [{ reason: 'merge:good' }] });
  await moveTo('c');
  expect(await library.approve(run)).toMatchObject({ holds: [{ reason: 'merge:bad' }] });
  const { status, remarks, workspace } = await library.reject(run);
  expect(workspace).toBe(project.dir);
  const { patches } = await library.pull(run);
  expect([status, remarks]).toEqual(['cancelled', [expect.stringContaining(patches)]]);
  expect([project.read('good.txt'), project.exists('bad.txt')]).toEqual(['good', false]);
  project.git('apply', path.join(patches, fs.readdirSync(patches)[0]));
  expect(project.read('bad.txt')).toBe('bad');
});

test("a run has the clone's origin and the worker's notices, and says where its changes could not be brought", async () => {
  const edit = mark('edit', 'echo new >> README.md; git remote get-url origin');
  const project = await team({ w: `outputs: [edit]\n${steps(edit, GATE)}` }, { config: 'sandbox: off' });
  project.git('remote', 'add', 'origin', 'https://me:a-token@git.example.com/shop.git');
  await project.worker('a');
  project.world.barred.add('edit');
  const { run, finished } = await project.library.start('w');
  project.write('README.md', 'Mine.\n');
  project.world.barred.clear();
  const conflict = expect.stringContaining('README.md');
  expect(await finished).toMatchObject({ status: 'held', remarks: [conflict] });
  const approved = await project.heddle('approve', run);
  expect(approved).toMatchObject({ exit: 1, status: 'succeeded', error: { code: 'RUN-009', message: conflict } });
  expect(await project.library.summary(run)).toMatchObject({
    outputs: { edit: 'https://git.example.com/shop.git\n' },
    notices: [expect.stringContaining('sandbox')],
  });
  expect(project.read('README.md')).toBe('Mine.\n');
  project.git('checkout', 'README.md');
  await project.library.pull(run);
  expect(project.read('README.md')).toBe('Scratch.\nnew\n');
});

test('the MCP server and the page work on the cluster', async () => {
  const project = await team({ where: `outputs: [name]\n${steps(mark('name', 'echo $WORKER'))}`, gated: steps(GATE) });
  await project.worker('a');
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StdioClientTransport({ command: 'heddle', args: ['mcp'], ...project.options }));
  onTestFinished(() => client.close());
  const { structuredContent } = await client.callTool({ name: 'wf_where', arguments: {} });
  expect(structuredContent).toEqual({ name: 'a\n' });

  const { run } = await project.library.run('gated');
  const [printed] = await once(project.start('heddle', 'ui', '--port', '0', '--json').stdout, 'data');
  const [origin, token] = JSON.parse(printed).url.split('/#token=');
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json', origin };
  expect(await (await fetch(`${origin}/api/inbox`, { headers })).text()).toContain(run);
  const body = JSON.stringify({ action: 'approve', run, at: 'gate#1' });
  expect(await (await fetch(`${origin}/api/orders`, { method: 'POST', headers, body })).json()).toEqual({ run });
  await until(async () => (await project.library.summary(run)).status === 'succeeded');
});

test('a server that cannot be reached is named, and no password is shown', async () => {
  const project = await team({ w: steps(mark('never')) });
  const config = project.read('.heddle/config.yaml');
  const { temporal, postgres } = project.cluster;
  // The test's own HTTP server speaks neither protocol.
  const wrong = new URL(project.world.url).host;
  for (const [from, to, name] of [
    [temporal, wrong, 'Temporal'],
    [postgres, `postgres://me:hunter2hunter2@${wrong}/db`, 'PostgreSQL'],
  ]) {
    project.write('.heddle/config.yaml', config.replace(from, to));
    for (const command of [['run', 'w'], ['worker']]) {
      const { exit, stdout, stderr } = await project.exec('heddle', ...command);
      expect([exit, stderr]).toEqual([2, expect.stringContaining(`${name} at ${wrong}`)]);
      expect(stdout + stderr).not.toContain('hunter2');
    }
    expect((await project.heddle('doctor')).cluster.problem).toContain(`${name} at ${wrong}`);
  }
  project.write('.heddle/config.yaml', config);
  expect((await project.library.health()).cluster).toEqual({ name: project.cluster.name });
  expect(await project.library.runs()).toEqual([]);
});

test('a history is stored once, later runs add only what is new, and a shallow clone works too', async () => {
  const log = '{name: log, script: {command: git, args: [log, --format=%s]}}';
  const project = await team({ w: `outputs: [log]\n${steps(log)}`, 'large.bin': randomBytes(1 << 20).toString('hex') });
  await project.worker('a');
  const logOf = async (library) => (await library.run('w')).outputs.log;
  expect([await logOf(project.library), await logOf(project.library)]).toEqual(['Start\n', 'Start\n']);
  project.git('commit', '-qm', 'Second', '--allow-empty');
  expect(await logOf(project.library)).toBe('Second\nStart\n');
  const database = await connectPostgres(project.cluster.postgres);
  onTestFinished(() => database.end());
  const sizes = 'SELECT length(bytes) AS size FROM heddle.packs UNION ALL SELECT length(bundle) FROM heddle.parcels';
  expect((await database.query(sizes)).filter(({ size }) => size > 10_000)).toHaveLength(1);

  const cwd = path.join(project.top, 'shallow');
  project.git('clone', '-q', '--depth=1', `file://${project.dir}`, cwd);
  const shallow = openProject({ ...project.options, cwd });
  onTestFinished(() => shallow.close());
  expect(await logOf(shallow)).toBe('Second\n');
});
