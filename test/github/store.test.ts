import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { dueBranches, openLog } from '../../src/store/branch/log.ts';
import { Replica } from '../../src/store/branch/replica.ts';
import { secretFrom } from '../../src/store/branch/secret.ts';
import { branchStore } from '../../src/store/branch/store.ts';
import { storeContract } from '../../src/store/contract.fixture.ts';
import { entry, eventsOf, started } from '../../src/store/records.fixture.ts';

const SECRET = secretFrom('a key that is long enough');
const REFUSED = { code: 'STORE-001' };

function place() {
  const top = fs.mkdtempSync('/var/tmp/heddle-branch-');
  const url = join(top, 'remote.git');
  const env = { PATH: process.env.PATH, HOME: top };
  const git = (...args) => execFileSync('git', ['--git-dir', url, ...args], { env, encoding: 'latin1' }).trim();
  git('init', '-q', '--bare');
  const where = { remote: { url, variables: {} }, home: join(top, 'state'), env };
  const replica = (branch = 'state/1', secret = SECRET) => new Replica(openLog(where, branch, secret), 0);
  onTestFinished(async () => {
    vi.useRealTimers();
    await replica('none').read();
    fs.rmSync(top, { recursive: true, force: true, maxRetries: 3 });
  });
  return { url, git, where, replica, open: (...how) => branchStore(replica(...how)) };
}

storeContract(() => place().open);

describe('a branch', () => {
  test('shows nothing of a run, and opens with no other key and under no other name', async () => {
    const { git, open } = place();
    await (await started(open(), 'r1', { value: 'a private matter' })).release();
    expect(git('cat-file', '--batch-all-objects', '--batch')).not.toMatch(/private|effect/);
    await expect(open('state/1', secretFrom('another key, as long as it')).find('')).rejects.toMatchObject(REFUSED);
    git('branch', 'state/2', 'state/1');
    await expect(open('state/2').find('')).rejects.toMatchObject(REFUSED);
  });

  test('goes to one of several processes that seize it at once, whose changes wait for its push', async () => {
    const { replica, open } = place();
    const rivals = [replica(), replica(), replica()];
    const won = await Promise.all(rivals.map((rival) => rival.seize()));
    expect(won.filter(Boolean)).toHaveLength(1);
    const winner = rivals[won.indexOf(true)];
    await started(branchStore(winner), 'r1');
    expect(await open().find('')).toEqual([]);
    await winner.push();
    expect(await open().find('')).toEqual(['r1']);
    await expect(open().post('r1', { type: 'cancel', by: 'ann' })).rejects.toMatchObject(REFUSED);
  });

  test('is due once its lease has lapsed, and fences out the process that had it', async () => {
    const { replica, open, where } = place();
    const [old, next] = [replica(), replica()];
    await old.seize();
    const lease = await started(branchStore(old), 'r1');
    await old.push();
    await next.read();
    expect([await next.seize(), await dueBranches(where, 'state/')]).toEqual([false, []]);
    vi.setSystemTime(Date.now() + 5 * 60_000);
    expect([await dueBranches(where, 'state/'), await next.seize()]).toEqual([['1'], true]);
    await lease.append({ entries: [entry(2)] });
    await expect(old.push()).rejects.toMatchObject(REFUSED);
    expect(await eventsOf(open(), 'r1')).toHaveLength(1);
  });

  test('keeps its lease through a long silence, without pushing what is staged', async () => {
    const { replica, git } = place();
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date'] });
    const [worker, other] = [replica(), replica()];
    await worker.seize();
    worker.stage([{ type: 'note', key: 'half', value: 'done' }]);
    vi.advanceTimersByTime(3 * 60_000);
    await vi.waitUntil(() => git('rev-list', '--count', 'state/1') === '2', { timeout: 60_000 });
    vi.setSystemTime(Date.now() + 2 * 60_000);
    expect([(await other.read()).notes.size, other.isSeized]).toEqual([0, true]);
  });

  test('takes a push whose answer was lost as made, once', async () => {
    const { url, open, git } = place();
    const hook = '#!/bin/sh\nif [ "$1" = committed ]; then rm "$0"; kill -9 $PPID; fi\n';
    const lease = await started(open(), 'r1');
    fs.writeFileSync(join(url, 'hooks/reference-transaction'), hook, { mode: 0o755 });
    await lease.append({ entries: [entry(2)] });
    expect(fs.existsSync(join(url, 'hooks/reference-transaction'))).toBe(false);
    expect([git('rev-list', '--count', 'state/1'), (await eventsOf(open(), 'r1')).length]).toEqual(['3', 2]);
  });
});
