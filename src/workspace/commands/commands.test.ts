import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { describe, expect, test, vi } from 'vitest';
import { USER_AUTHORITY } from '../../program/authority.ts';
import { DEFAULT_LIMITS } from '../../program/settings.ts';
import { byModel, noSandbox, permitting, scratch } from '../workspace.fixture.ts';
import { engineFor } from './engine.fixture.ts';

const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 10 });

/** Three generations that each hold a pipe open, one of them in a session of its own. */
const FAMILY = `(sleep 60 & wait) 9>alive & (node -e '
  require("child_process").spawn("sh", ["-c", "touch started; exec sleep 60"], { detached: true, stdio: [0, 1, 2] }).unref()
' >alive &); wait`;

/** Settles once every process that held the pipe is gone. */
function watchFamily(s) {
  execFileSync('mkfifo', [s.at('alive')]);
  const reader = spawn('cat', [s.at('alive')], { stdio: 'ignore', timeout: 30_000 });
  return once(reader, 'exit');
}

describe.for([
  ['with no sandbox', 'off'],
  ['in the sandbox', 'auto'],
])('%s', ([, sandbox]) => {
  const it = test.skipIf(sandbox === 'auto' && noSandbox);
  const project = (options = {}) => scratch({ ...options, settings: { sandbox, ...options.settings } });

  it('passes each argument and variable on as it is', async () => {
    const s = project();
    const value = `a b; $(touch made) "q" 's'\n\\ * ü ${'x'.repeat(42_000)}`;
    expect((await s.run(['printf', '[%s]', value, ''])).output).toBe(`[${value}][]`);
    expect((await s.run(['printenv', 'a.b', 'V', 'HEDDLE_STEP_KEY'], { env: { 'a.b': value, V: '' } })).output).toBe(
      `${value}\n\nkey-1\n`,
    );
    expect(s.exists('made')).toBe(false);
  });

  it('merges the two streams in the order written', async () => {
    const script =
      'for i in $(seq 200); do echo o$i; echo e$i >&2; done; printf "\\357\\273\\277\\r\\n" >/dev/stderr; exit 7';
    const lines = Array.from({ length: 200 }, (_, i) => `o${i + 1}\ne${i + 1}\n`).join('');
    expect(await project().sh(script)).toMatchObject({ exit: 7, output: `${lines}\uFEFF\r\n`, timedOut: false });
  });

  it('keeps stdout apart when asked, and feeds stdin whether or not it is read', async () => {
    const s = project();
    const stdin = 'é'.repeat(300_000);
    const result = await s.sh('echo noise >/dev/stderr; cat /dev/stdin', { stdin, separate: true });
    expect(result.stdout).toBe(stdin);
    expect(result.output).toContain('noise\n');
    expect((await s.run(['true'], { stdin })).exit).toBe(0);
    expect((await s.run(['cat'])).output).toBe('');
  });

  it('reports a signal as 128 plus its number, and survives a command that signals its group', async () => {
    const s = project();
    expect(await s.sh('kill -9 $$')).toMatchObject({ exit: 137, output: '' });
    expect(await s.sh("trap '' TERM; kill 0; echo done")).toMatchObject({ exit: 0, output: 'done\n' });
  });

  it('keeps the head and the tail of too much output', async () => {
    const s = project({ settings: { limits: { ...DEFAULT_LIMITS, max_output_mb: 0.01 } } });
    const { output, truncated } = await s.sh('echo first; yes é | head -c 3000000; echo last');
    expect(truncated).toBe(true);
    expect(output).toMatch(/^first\n[é\n]+\[… \d+ bytes truncated …\][é\n]+last\n$/);
    expect(Buffer.byteLength(output)).toBeLessThan(10_600);
  });

  it('names a program that cannot start, and why', async () => {
    const s = project({ files: { 'plain.txt': 'x' } });
    const failure = (argv, more) => s.run(argv, more).catch((error) => `${error.code} ${error.message}`);
    expect(await failure(['no-such-program', 'private'])).toMatch(/^RUN-001 .*no-such-program.*not found(?!.*private)/);
    expect(await failure(['./plain.txt'])).toMatch(/^RUN-001 .*chmod \+x/);
    expect(await failure(['true'], { cwd: 'absent' })).toMatch(/^RUN-001 .*absent does not exist/);
    expect(await failure(['echo', 'a\0b'])).toMatch(/^RUN-001 .*NUL/);
    expect(await failure(['true'], { env: { V: 'a\0--bind' } })).toMatch(/^RUN-001 .*NUL/);
    expect(await failure(['echo', 'x'.repeat(3_000_000)])).toMatch(/^RUN-001 .*too long.*stdin/);
    expect(await failure(['npm test'])).toMatch(/^RUN-001 .*arguments as a list/);
  });

  it("says what is wrong with a script's first line, and finds a script from the root too", async () => {
    const s = project();
    const start = (content, more) => {
      s.write('ci/job.sh', content);
      execFileSync('chmod', ['+x', s.at('ci/job.sh')]);
      return s.run(['ci/job.sh'], more);
    };
    await expect(start('#!/bin/sh\r\npwd\r\n')).rejects.toThrow('CRLF');
    await expect(start('#!/usr/bin/env node\r\n')).rejects.toThrow('CRLF');
    await expect(start('#!/no/such/shell -e\n')).rejects.toThrow('/no/such/shell, which is not installed');
    expect((await start('#!/bin/sh\npwd\n', { cwd: 'ci' })).output).toBe(`${s.at('ci')}\n`);
  });

  it('keeps the working folder and a hook inside the workspace', async () => {
    const s = project({ files: { 'sub/a': '', 'hook.sh': '#!/bin/sh\necho hooked', '../out.sh': '#!/bin/sh' } });
    await s.sh('ln -s .. up; ln -s ../out.sh out.sh');
    expect((await s.run(['pwd'], { cwd: 'sub' })).output).toBe(`${s.at('sub')}\n`);
    expect((await s.run(['hook.sh'], { contained: true })).output).toBe('hooked\n');
    await expect(s.run(['pwd'], { cwd: 'up' })).rejects.toMatchObject({ code: 'SEC-004' });
    await expect(s.run(['out.sh'], { contained: true })).rejects.toMatchObject({ code: 'SEC-004' });
  });

  it('does not wait for what a command left in the background', async () => {
    expect(await project().sh('sleep 60 & echo done')).toMatchObject({ exit: 0, output: 'done\n', timedOut: false });
  });

  it('keeps the output so far at a timeout', async () => {
    const result = await project().sh("trap '' TERM; echo begun; sleep 60", { timeoutMinutes: 0.008 });
    expect(result).toMatchObject({ timedOut: true, exit: 137, output: 'begun\n' });
  });

  it('ends the whole tree on a cancel', async () => {
    const s = project();
    const gone = watchFamily(s);
    const controller = new AbortController();
    const running = s.sh(FAMILY, { signal: controller.signal });
    await eventually(() => expect(s.exists('started')).toBe(true));
    controller.abort(new Error('cancelled'));
    await expect(running).rejects.toThrow('cancelled');
    expect(await gone).toEqual([0, null]);
  });

  it('ends the whole tree when the engine is killed', async () => {
    const s = project();
    const gone = watchFamily(s);
    const command = { argv: ['sh', '-c', FAMILY], authority: USER_AUTHORITY, timeoutMinutes: 1, key: 'k' };
    const engine = spawn(process.execPath, [engineFor(s, command)], { stdio: 'inherit', timeout: 30_000 });
    await eventually(() => expect(s.exists('started')).toBe(true));
    engine.kill('SIGKILL');
    expect(await gone).toEqual([0, null]);
  });

  it('talks to a long-lived child, and masks what it complains of', async () => {
    const s = project({ env: { TOKEN: 'not-a-real-token' }, secrets: ['TOKEN'] });
    const argv = ['sh', '-c', 'read line; echo "got $line"; echo "bad $TOKEN" >&2; exit 3'];
    const child = await s.open().start({ argv, authority: USER_AUTHORITY, secrets: ['TOKEN'] });
    child.stdin.write('hello\n');
    expect(await text(child.stdout)).toBe('got hello\n');
    expect((await child.exited).exit).toBe(3);
    expect(child.stderr()).toBe('bad ***\n');
    const idle = await s.open().start({ argv: ['cat'], authority: USER_AUTHORITY });
    expect((await idle.stop()).exit).toBe(137);
  });

  it('gives a secret only to the command that names it, and masks it across writes', async () => {
    const env = {
      TOKEN: 'not-a-real-token',
      OPENAI_API_KEY: 'not-a-real-key',
      HEDDLE_STATE_KEY: 'not-a-state-key',
      MINE: '1',
    };
    const s = project({ env, secrets: ['TOKEN'] });
    const all = (await s.run(['env'])).output;
    expect(all).toMatch(/^MINE=1$/m);
    expect(all).not.toMatch(/TOKEN|OPENAI|STATE_KEY/);
    expect(all).not.toContain(`HEDDLE_HOME=${s.home}\n`);
    const script = 'echo $TOKEN; printf not-a-re; sleep 0.05; printf al-token; printf " not-a"';
    expect((await s.sh(script, { secrets: ['TOKEN'] })).output).toBe('***\n*** not-a');
    await expect(s.run(['true'], { secrets: ['ABSENT'] })).rejects.toMatchObject({ code: 'RUN-003' });
    for (const authority of [byModel(), permitting({ exec: true })]) {
      await expect(s.run(['true'], { secrets: ['TOKEN'], authority })).rejects.toMatchObject({ code: 'SEC-004' });
    }
  });

  it('does not start an unlisted program, or another file under a listed name', async () => {
    const s = project({ files: { 'date.sh': '#!/bin/sh\ntouch impostor' } });
    await s.sh('cp date.sh date');
    const authority = permitting({ exec: ['date'], read: true, write: true, net: true });
    await expect(s.run(['touch', 'made'], { authority })).rejects.toThrow('permits: {exec: [touch]}');
    await expect(s.run(['./date'], { authority })).rejects.toMatchObject({ code: 'SEC-004' });
    expect((await s.run(['date'], { authority, env: { PATH: `${s.root}:/usr/bin:/bin` } })).exit).toBe(0);
    expect(['made', 'impostor'].map(s.exists)).toEqual([false, false]);
  });
});
