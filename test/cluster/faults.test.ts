import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { until } from '../scratch.ts';
import { mark, teams } from './team.fixture.ts';

const { team, running } = teams();
const LEASE = 6;

const CHAIN = `outputs: [last]
budget: {usd: 3}
steps:
  - ${mark('first', 'echo first >> log.txt')}
  - {name: think, agent: review, prompt: Utter think}
  - ${mark('slow', 'echo slow >> log.txt')}
  - ${mark('last', 'cat log.txt')}`;

/** Starts the chain on three workers, and stops it inside the effect `at`. */
async function stuck(at, lease, options?) {
  const project = await team({ chain: CHAIN }, { lease });
  const workers = await project.workers(options);
  project.world.barred.add(at);
  const { run, finished } = await project.library.start('chain');
  const call = await project.reached(at);
  async function ends(names, usd = 1) {
    project.world.barred.clear();
    expect(await finished).toMatchObject({ status: 'succeeded', outputs: { last: 'first\nslow\n' }, usage: { usd } });
    expect(project.world.names().join(' ')).toBe(names);
    expect(project.read('log.txt')).toBe('first\nslow\n');
    expect(await project.library.verify(run)).toMatchObject({ ok: true });
  }
  return { project, driver: workers[call.by], call, ends };
}

test('a worker that is killed costs the call in flight, which is charged', async () => {
  const { project, driver, ends } = await stuck('think', LEASE);
  driver.signal('SIGKILL');
  expect((await project.reached('think', 2)).by).not.toBe(driver.name);
  await ends('first last slow think think', 2);
});

test('a worker that is frozen past its lease ends its children when it thaws, and writes nothing', async () => {
  const { project, driver, call, ends } = await stuck('slow', LEASE);
  driver.signal('SIGSTOP');
  await project.reached('slow', 2);
  driver.signal('SIGCONT');
  await until(() => !call.isOpen && driver.log.includes('no longer drives'));
  await ends('first last slow slow think');
});

test('a restart of PostgreSQL costs nothing, even for a command that ends meanwhile', async () => {
  const { project, call, ends } = await stuck('slow', 60);
  await running.postgres.stop('SIGQUIT');
  project.world.barred.clear();
  await until(() => !call.isOpen);
  await running.postgres.start();
  await ends('first last slow think');
});

test('PostgreSQL away for longer than the lease costs the command in flight', async () => {
  const { project, call, ends } = await stuck('slow', LEASE);
  await running.postgres.stop('SIGQUIT');
  await until(() => !call.isOpen);
  await running.postgres.start();
  await project.reached('slow', 2);
  await ends('first last slow slow think');
});

test('a restart of Temporal costs nothing, even where it outlasts the heartbeat', async () => {
  const { ends } = await stuck('slow', LEASE);
  await running.temporal.stop('SIGKILL');
  await new Promise((next) => setTimeout(next, LEASE * 1000));
  await running.temporal.start();
  await new Promise((next) => setTimeout(next, 3000));
  await ends('first last slow think');
});

test("a run whose timer is lost with Temporal's data goes on", async () => {
  const project = await team({ nap: `steps: [{name: nap, wait: 7}, ${mark('woke')}]` }, { lease: LEASE });
  const worker = await project.worker('a');
  const { finished } = await project.library.start('nap');
  await until(() => worker.log.includes('handed back'));
  await running.temporal.stop('SIGKILL');
  for (const file of fs.readdirSync(running.temporal.folder)) {
    if (file.startsWith('temporal.db')) fs.rmSync(path.join(running.temporal.folder, file));
  }
  await running.temporal.start();
  expect([(await finished).status, project.world.names()]).toEqual(['succeeded', ['woke']]);
});

test('a worker that drains finishes its step, and another goes on', async () => {
  const { project, driver, ends } = await stuck('slow', 30);
  driver.signal('SIGTERM');
  await until(() => driver.log.includes('Draining'));
  await ends('first last slow think');
  expect(await driver.exited).toEqual([0, null]);
  expect((await project.reached('last')).by).not.toBe(driver.name);
});
