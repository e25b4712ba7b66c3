import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { entry, eventsOf, started } from './records.fixture.ts';
import { scratchFolder, scriptOf } from './scratch.fixture.ts';
import { openStore } from './sqlite.ts';

function machine() {
  const home = join(scratchFolder(), 'home');
  const script = scriptOf(new URL('process.fixture.ts', import.meta.url));
  const store = openStore(home);
  onTestFinished(() => store.close());
  /** A process that is ready for `go`, which gives what it then says. */
  async function ready(part, run, fileBlocks = 'unlimited') {
    const argv = ['-c', `ulimit -f ${fileBlocks}; exec "$@"`, 'sh', process.execPath, '--expose-gc', script];
    const child = spawn('sh', [...argv, home, part, run], { stdio: ['pipe', 'pipe', 'inherit'] });
    const closed = once(child, 'close');
    const kill = () => {
      child.kill('SIGKILL');
      return closed;
    };
    onTestFinished(kill);
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    await lines.next();
    const go = async () => {
      child.stdin.write('\n');
      return JSON.parse((await lines.next()).value);
    };
    return { go, kill };
  }
  const together = async (part, runs) =>
    Promise.all((await Promise.all(runs.map((run) => ready(part, run)))).map(({ go }) => go()));
  return { store, ready, together };
}

test('a killed owner is noticed at once, though its child lives on', async () => {
  const { store, ready } = machine();
  const owner = await ready('own', 'r1');
  const child = await owner.go();
  onTestFinished(() => void process.kill(child));
  expect([await store.owned('r1'), await store.claim('r1')]).toEqual([true, undefined]);
  await owner.kill();
  expect(await store.owned('r1')).toBe(false);
  await (await store.claim('r1')).append({ entries: [entry(2)] });
  expect(await eventsOf(store, 'r1')).toHaveLength(2);
});

test('an owner that asks about its own run keeps it', async () => {
  const { store, together } = machine();
  await started(store, 'r1');
  expect([await store.owned('r1'), await store.claim('r1')]).toEqual([true, undefined]);
  expect(await together('claim', ['r1'])).toEqual([false]);
});

test('of processes that claim a run together, exactly one gets it', async () => {
  const { store, together } = machine();
  await (await started(store, 'r1')).release();
  expect((await together('claim', ['r1', 'r1', 'r1', 'r1'])).filter(Boolean)).toHaveLength(1);
});

test('asking whether a run is owned never makes a claim fail', async () => {
  const { store, ready } = machine();
  await (await started(store, 'r1')).release();
  await (await ready('ask', 'r1')).go();
  for (let round = 0; round < 300; round++) {
    const lease = await store.claim('r1');
    expect(lease).toBeDefined();
    await lease.release();
  }
});

test('processes that arrive together at a new home share one key, lose nothing, and fly one at a time', async () => {
  const { store, together } = machine();
  const runs = ['r1', 'r2', 'r3', 'r4', 'r5', 'r6'];
  const said = await together('arrive', runs);
  expect(new Set(said.map(({ signer }) => signer)).size).toBe(1);
  expect(said.filter(({ flies }) => flies)).toHaveLength(1);
  for (const run of runs) expect(await eventsOf(store, run)).toHaveLength(20);
});

test('a disk that takes no more gives one clear error, and the run goes on from its last commit', async () => {
  const { store, ready } = machine();
  const writer = await ready('fill', 'r1', 2000);
  const { committed, code, message } = await writer.go();
  expect([code, message]).toEqual(['STORE-001', expect.stringMatching(/^[^\n]*disk is full.*Free some space[^\n]*$/)]);
  await writer.kill();
  expect(await eventsOf(store, 'r1')).toHaveLength(committed);
  await (await store.claim('r1')).append({ entries: [entry(committed + 1)] });
});
