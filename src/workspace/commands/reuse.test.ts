import fs from 'node:fs';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { byModel, noBubblewrap, permitting, scratch } from '../workspace.fixture.ts';
import { closeIdle } from './idle.ts';
import { MarkedOutput } from './marked-output.ts';
import { RESIDENT_SHELL } from './resident.ts';

/** The first command of a sandbox is its process 2. */
const isShared = async (s, command) => Number((await s.sh('echo $$', command)).output) > 2;

describe.skipIf(noBubblewrap || !fs.existsSync(RESIDENT_SHELL))('commands in a row', () => {
  // An idle sandbox then waits however slow the machine is.
  beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] }));
  afterEach(() => {
    closeIdle('r1');
    vi.useRealTimers();
  });

  test('share a sandbox, until the run rests or none comes', async () => {
    const s = scratch();
    expect([await isShared(s), await isShared(s)]).toEqual([false, true]);
    s.open().rest();
    expect([await isShared(s), await isShared(s)]).toEqual([false, true]);
    vi.advanceTimersByTime(1000);
    expect(await isShared(s)).toBe(false);
  });

  test('share none where they lack any of the rights of the user', async () => {
    const offline = permitting({ exec: true, read: true, write: true });
    for (const [s, command] of [
      [scratch(), { authority: byModel() }],
      [scratch(), { authority: offline }],
      [scratch({ agentWrites: true }), {}],
    ]) {
      await s.run(['true'], { trusted: true });
      expect([await isShared(s, command), await isShared(s, command)]).toEqual([false, false]);
    }
  });

  test('find no process, variable, secret or nested state of an earlier one', async () => {
    const s = scratch({ env: { TOKEN: 'not-a-real-token' }, secrets: ['TOKEN'] });
    const look = 'cat /proc/[0-9]*/comm /proc/1/environ; echo "[$OWN]"; ls -A "$HEDDLE_HOME"';
    const before = await s.sh(look);
    await s.sh('true', { env: { OWN: 'mine' } });
    await s.sh('true', { secrets: ['TOKEN'] });
    expect((await s.sh(look)).output).toBe(before.output);
    for (const script of ['setsid sleep 60 >/dev/null 2>&1 &', 'mkdir "$HEDDLE_HOME"; touch "$HEDDLE_HOME/state"']) {
      expect(await s.sh(`${script}\necho left; exit 5`)).toMatchObject({ exit: 5, output: 'left\n' });
      expect((await s.sh(look)).output).toBe(before.output);
    }
  });

  test('start in the folder that has the name now', async () => {
    const s = scratch({ files: { 'build/old': '' } });
    await s.run(['ls'], { cwd: 'build' });
    fs.renameSync(s.at('build'), s.at('moved'));
    s.write('build/new');
    expect((await s.run(['ls'], { cwd: 'build' })).output).toBe('new\n');
  });

  test('are not affected by one that changed its pipes, could not start or signalled its parent', async () => {
    const s = scratch({ files: { 'bin/lost.sh': '#!/no/such/shell\n' } });
    await s.run(['node', '-e', 'process.stdout.write("x"); process.kill(process.pid, "SIGKILL")']);
    expect((await s.sh('head -c 2000000 /dev/zero')).output).toHaveLength(2_000_000);
    await expect(s.run(['lost.sh'], { env: { PATH: s.at('bin') } })).rejects.toMatchObject({ code: 'RUN-001' });
    expect(await s.sh('kill -9 $PPID; kill -INT 1; echo alive')).toMatchObject({ exit: 0, output: 'alive\n' });
    expect(await s.sh('no-such-program 2>/dev/null')).toMatchObject({ exit: 127, output: '' });
  });

  test('keep their own output and status, side by side', async () => {
    const s = scratch();
    const one = (n) => s.sh(`printf out${n}; printf err${n} >&2; exit ${n}`, { separate: true });
    for (const round of [0, 100]) {
      const numbers = [1, 2, 3, 4].map((n) => n + round);
      const results = await Promise.all(numbers.map(one));
      expect(results.map(({ exit, stdout, output }) => [exit, stdout, output.replace(stdout, '')])).toEqual(
        numbers.map((n) => [n, `out${n}`, `err${n}`]),
      );
    }
  });

  test.for([false, true])('get any text as it is, confined: %s', async (agentWrites) => {
    const s = scratch({ agentWrites });
    const unit = fc.constantFrom(...Array.from('\'"\\$`;&|()*?!#~ \n\r\t\u0001\u0081\u0088\u0201a=é😀'));
    const value = fc.string({ unit, maxLength: 30 });
    const property = fc.asyncProperty(fc.array(value, { minLength: 1 }), value, async (args, V) => {
      const { output } = await s.run(['sh', '-c', 'printf "%s\\0" "$V" "$@"', 'sh', ...args], { env: { V } });
      expect(output.split('\0')).toEqual([V, ...args, '']);
    });
    await fc.assert(property, { seed: 7, numRuns: 30 });
    expect(await isShared(s)).toBe(!agentWrites);
  });
});

test('a mark is found however the bytes are cut, and what only resembles one is kept', async () => {
  const bytes = 'a MAR b MA\nMARK  7';
  for (let size = 1; size <= bytes.length; size++) {
    const source = new PassThrough();
    const output = new MarkedOutput(source, 3);
    const first = output.upTo('MARK');
    for (let at = 0; at < bytes.length; at += size) source.write(bytes.slice(at, at + size));
    expect(await Promise.all([text(first.stream), first.note])).toEqual(['a MAR b MA\n', '  7']);
    const second = output.upTo('MARK');
    source.end('cut off at MAR');
    expect(await Promise.all([text(second.stream), second.note])).toEqual(['cut off at MAR', undefined]);
  }
});

test('what cannot begin a mark is passed on at once, so it keeps its order with the other stream', async () => {
  const source = new PassThrough();
  const { stream } = new MarkedOutput(source, 3).upTo('MARK');
  source.write('first\nMA');
  await new Promise(setImmediate);
  expect(String(stream.read())).toBe('first\n');
});
