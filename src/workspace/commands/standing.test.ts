import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { USER_AUTHORITY } from '../../program/authority.ts';
import { noBubblewrap, scratch } from '../workspace.fixture.ts';
import { engineFor } from './engine.fixture.ts';
import { closeIdle } from './idle.ts';

// The sockets of other tests come and go, and each would change the view.
vi.mock('node:fs', async (original) => {
  const real = await original();
  return { ...real, existsSync: (path) => path !== '/proc/net/unix' && real.existsSync(path) };
});

const commandOf = (script) => ({
  argv: ['sh', '-c', script],
  authority: USER_AUTHORITY,
  timeoutMinutes: 1,
  key: 'key-1',
});

/** The processes that were given this word. */
function processesWith(word) {
  return fs.readdirSync('/proc').filter((pid) => {
    try {
      return fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(word);
    } catch {
      return false;
    }
  });
}

/** Holds the thread, as a commit does, until `isSo`. */
function until(isSo) {
  for (const end = Date.now() + 20_000; !isSo(); ) if (Date.now() > end) throw new Error('It never happened.');
}

/** A workspace in which one confined command has run. */
async function afterOneCommand(files = {}) {
  const s = scratch({ agentWrites: true, files });
  const workspace = s.open();
  const sh = (script, command) => s.sh(script, { workspace, ...command });
  await sh('true');
  /** Settles once the script's sandbox has its mounts. */
  async function expecting(script) {
    workspace.expect(commandOf(script), {});
    await new Promise(setImmediate);
    const isMade = (pid) => fs.readFileSync(`/proc/${pid}/mountinfo`, 'utf8').includes(' /run/heddle/cache ');
    until(() => processesWith(script).some(isMade));
  }
  return { ...s, workspace, sh, expecting };
}

describe.skipIf(noBubblewrap)('confined commands under one supervisor', () => {
  beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] }));
  afterEach(() => {
    closeIdle('r1');
    vi.useRealTimers();
  });

  test('have their own pipes, no other descriptor and no ignored signal', async () => {
    const { sh } = await afterOneCommand();
    const look = 'ls -l /proc/$$/fd /proc/1/fd; grep SigIgn /proc/$$/status';
    for (const how of [{}, { separate: true, stdin: 'unread' }, {}]) {
      const { output } = await sh(look, how);
      expect(output).toMatch(/ 1 -> pipe:[^]*SigIgn:\s0+\n/);
      expect(output).not.toMatch(/socket:| ([3-9]|\d\d+) -> pipe:/);
    }
    const pipe = async () => (await sh('readlink /proc/$$/fd/1')).output;
    expect(new Set([await pipe(), await pipe(), await pipe()]).size).toBe(3);
  });

  test('get any input as it is, and keep their streams apart', async () => {
    const { sh } = await afterOneCommand();
    const unit = fc.constantFrom(...Array.from('-%\\\'"\0\n07é😀'), '\nEND\n');
    const texts = fc.tuple(fc.string({ unit, maxLength: 12 }), fc.constantFrom(1, 1, 300, 3000));
    const property = fc.asyncProperty(texts, async ([text, times]) => {
      const stdin = text.repeat(times);
      expect(await sh('cat; echo noise >&2; exit 3', { stdin, separate: true })).toMatchObject({
        exit: 3,
        stdout: stdin,
      });
    });
    await fc.assert(property, { seed: 7, numRuns: 25 });
  });

  test('are not affected by one that was stopped, or that left a process printing', async () => {
    const s = await afterOneCommand();
    const controller = new AbortController();
    const running = s.sh('touch started; exec yes', { signal: controller.signal });
    await vi.waitUntil(() => s.exists('started'), { timeout: 20_000, interval: 5 });
    controller.abort(new Error('cancelled'));
    await expect(running).rejects.toThrow('cancelled');
    await s.sh('yes & exit');
    expect(await s.sh('echo mine')).toMatchObject({ exit: 0, output: 'mine\n' });
  });

  test('one that is expected begins only when it is run, in the sandbox that was made for it', async () => {
    const s = await afterOneCommand();
    const script = `echo once >>count; readlink /proc/self/ns/mnt # ${s.base}`;
    await s.expecting(script);
    const made = processesWith(script).map((pid) => `${fs.readlinkSync(`/proc/${pid}/ns/mnt`)}\n`);
    expect(s.exists('count')).toBe(false);
    expect(made).toContain((await s.sh(script)).output);
    expect(s.read('count')).toBe('once\n');
  });

  test('one that is expected and never run does nothing, even after one that could not start', async () => {
    const s = await afterOneCommand({ 'bin/lost.sh': '#!/no/such/shell\n' });
    const lost = s.run(['lost.sh'], { workspace: s.workspace, env: { PATH: s.at('bin') } });
    await expect(lost).rejects.toMatchObject({ code: 'RUN-001' });
    const script = `touch ${s.at('made')}`;
    await s.expecting(script);
    await s.sh('true');
    s.workspace.rest();
    await vi.waitUntil(() => processesWith(script).length === 0, { timeout: 20_000 });
    expect(s.exists('made')).toBe(false);
  });

  const changes = {
    'is new': (s) => s.write('app/deep/.env.local', 'private'),
    'was saved over the old': (s) => {
      s.write('draft', 'private');
      fs.renameSync(s.at('draft'), s.at('app/.env'));
    },
    'is in a folder that took the place of another': (s) => {
      fs.renameSync(s.at('app'), `${s.base}/old`);
      s.write('app/.env', 'private');
    },
    'was renamed': (s) => fs.renameSync(s.at('app/.env'), s.at('app/.env.local')),
  };
  test.for(Object.keys(changes).flatMap((name) => [true, false].map((isExpected) => [name, isExpected])))(
    'a .env file that %s is hidden, with the sandbox made before: %s',
    async ([name, isExpected]) => {
      const s = await afterOneCommand({ 'app/.env': 'private' });
      const script = `echo once >>count; grep -r private ${s.at('app')}`;
      if (isExpected) await s.expecting(script);
      changes[name](s);
      const names = fs.readdirSync(s.at('app'));
      expect(await s.sh(script)).toMatchObject({ exit: 1, output: '' });
      expect([s.read('count'), fs.readdirSync(s.at('app'))]).toEqual(['once\n', names]);
    },
  );

  test('git sees the index as it is now, beside a tracked .env file', async () => {
    const s = scratch({ agentWrites: true, files: { '.env': 'private' } });
    s.commit();
    for (const name of ['a', 'b', 'c']) {
      s.write(name);
      s.git('add', name);
      expect((await s.sh('git status --short')).output).toBe(`${s.git('status', '--short')}\n`);
    }
  });

  describe('in a process of its own', () => {
    test('an idle supervisor does not keep it from ending', () => {
      const engine = engineFor(scratch({ agentWrites: true }), commandOf('true'), 'console.log("over")');
      expect(execFileSync(process.execPath, [engine], { encoding: 'utf8', timeout: 20_000 })).toBe('over\n');
    });

    // That process does see the sockets.
    test('its death does not let a waiting command begin', { retry: 2 }, async () => {
      const s = scratch({ agentWrites: true });
      const script = `touch ${s.at('made')}`;
      const rest = `workspace.expect(${JSON.stringify(commandOf(script))}, {}); setImmediate(() => { for (;;); });`;
      const engine = spawn(process.execPath, [engineFor(s, commandOf('true'), rest)], {
        timeout: 30_000,
        killSignal: 'SIGKILL',
      });
      until(() => processesWith(script).length === 2);
      engine.kill('SIGKILL');
      await once(engine, 'close');
      until(() => processesWith(script).length === 0);
      expect(s.exists('made')).toBe(false);
    });
  });
});
