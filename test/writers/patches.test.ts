import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { openProject } from '../../src/project/project.ts';
import { hasSandbox } from '../scratch.ts';
import { does, keptPatch, ONE, PASSES, shell, write, writing } from './writers.fixture.ts';

const BARE = `${PASSES}sandbox: "off"\n`;
const LINES = 'one\ntwo\nthree\nfour\nfive\nsix\nseven\n';

test("every kind of change arrives, beside the user's staged, unstaged, untracked and stashed work", async () => {
  const files = {
    'old.txt': LINES,
    'gone/x.txt': 'x',
    'run.txt': '',
    'mine.txt': LINES,
    'was.file': '',
    'was/dir.txt': '',
  };
  const p = writing(ONE, BARE, files);
  p.write('README.md', 'stashed');
  p.git('stash', '-q');
  p.write('staged.txt', 'staged');
  p.git('add', 'staged.txt');
  p.write('mine.txt', LINES.replace('one', 'uno'));
  p.write('loose.txt', 'loose');
  fs.chmodSync(p.at('mine.txt'), 0o600);
  const script = String.raw`git status --porcelain > seen.txt; cat loose.txt >> seen.txt; mv old.txt 'née "x".txt'; rm -r gone
    chmod +x run.txt; printf '\0\377\r\n' > bytes.bin; printf 'caf\351\r\n' > latin.txt; ln -s mine.txt link; : > empty
    echo eight >> mine.txt; rm was.file; mkdir was.file; echo in > was.file/in; rm -r was; echo file > was`;
  expect(await p.run({ edit: does(shell(script)) })).toMatchObject({ status: 'succeeded' });
  expect(p.read('seen.txt')).toBe(' M mine.txt\nA  staged.txt\n?? loose.txt\n?? seen.txt\nloose');
  expect(['old.txt', './gone', './empty'].map(p.exists)).toEqual([false, false, true]);
  expect(['née "x".txt', './link', 'was.file/in', './was'].map(p.read)).toEqual([
    LINES,
    `${LINES.replace('one', 'uno')}eight\n`,
    'in\n',
    'file\n',
  ]);
  expect(['bytes.bin', 'latin.txt'].map((name) => fs.readFileSync(p.at(name), 'hex'))).toEqual([
    '00ff0d0a',
    '636166e90d0a',
  ]);
  expect(['run.txt', 'mine.txt'].map((name) => fs.statSync(p.at(name)).mode & 0o777)).toEqual([0o755, 0o600]);
  expect(fs.readlinkSync(p.at('link'))).toBe('mine.txt');
});

describe('a patch is refused, with the workspace untouched,', () => {
  const SECRET = 'line-one-of-it\nline-two-of-it';
  test.each([
    ['for a secret', `printf 'line-one-of-it\\nline-two-of-it' > a.txt`, "a secret's value"],
    ['for a secret in a binary file', `printf '\\0line-one-of-it\\nline-two-of-it' > a.bin`, "a secret's value"],
    ['for a protected path', 'echo x > a.txt; echo "# x" >> .heddle/config.yaml', 'protected path'],
    ['for a link above one', 'mkdir -p x/workflows; echo x > x/workflows/a.yml; ln -s x .github', 'protected path'],
  ])('%s', async (_name, script, cause) => {
    const p = writing(ONE, BARE, {}, { GITHUB_TOKEN: SECRET });
    const { error } = await p.run({ edit: does(shell(script)) });
    expect(error).toMatchObject({ code: 'RUN-009', message: expect.stringContaining(cause) });
    expect([p.status(), !!keptPatch(error)]).toEqual(['', !cause.includes('secret')]);
  });

  test('where it would overwrite what git does not watch', async () => {
    const p = writing(ONE, BARE);
    p.git('update-index', '--assume-unchanged', 'README.md');
    p.write('README.md', 'mine');
    const { error } = await p.run({ edit: does(write('README.md', 'theirs')) });
    expect([error.code, p.read('README.md')]).toEqual(['RUN-009', 'mine']);
  });
});

test.skipIf(!hasSandbox)('ignored files can be read and run, but not changed, and .env files stay hidden', async () => {
  const config = 'merge: {verify: [./deps/check.sh]}\n';
  const p = writing(ONE, config, { '.gitignore': 'deps/\n*.local\n.env\n', 'lib/a.txt': 'old' });
  p.write('deps/check.sh', '#!/bin/sh\ngrep -q new deps/own/a.txt && ! test -e made.local\n');
  fs.symlinkSync('../lib', p.at('deps/own'));
  for (const name of ['deps/x.txt', 'a.local']) p.write(name, 'ignored');
  for (const name of ['.env', 'deps/.env']) p.write(name, 'PRIVATE');
  const { run, status, error } = await p.run({
    edit: does(
      { tool: 'read_file', args: { path: 'deps/x.txt' } },
      write('deps/x.txt', 'changed'),
      shell(`cat deps/x.txt a.local .env deps/.env ${p.at('.env')} ${p.at('deps/.env')}; git log --format=%s`),
      shell(
        `for f in deps/x.txt deps/new a.local ${p.at('README.md')}; do echo changed > $f && echo WROTE; done; true`,
      ),
      shell('echo new > lib/a.txt; touch made.local'),
    ),
  });
  expect({ status, error }).toEqual({ status: 'succeeded' });
  const { calls } = await p.project.step(run, 'edit#1');
  expect(calls.slice(0, 5).map(({ ok }) => ok)).toEqual([true, false, true, true, true]);
  expect(calls[2].output).toMatch(/^ignoredignored[^]*Start/);
  expect(JSON.stringify(calls.map(({ output }) => output))).not.toMatch(/PRIVATE|WROTE/);
  expect([p.status(), p.read('deps/x.txt'), p.exists('made.local')]).toEqual([' M lib/a.txt\n', 'ignored', false]);
});

test('an ignored file stays out of the patch, even once the writer stops ignoring it', async () => {
  const p = writing(ONE, BARE, { '.gitignore': '*.local\ndeps/\n' });
  for (const name of ['a.local', 'deps/b.txt']) p.write(name, 'mine');
  expect(await p.run({ edit: does(write('.gitignore', '')) })).toMatchObject({ status: 'succeeded' });
  expect(['.gitignore', 'a.local', 'deps/b.txt'].map(p.read)).toEqual(['', 'mine', 'mine']);
});

test('a project inside a larger repository sees all of it, and merges only its own folder', async () => {
  const p = writing(ONE, BARE, { 'app/.heddle/workflows/w.yaml': ONE, 'app/.heddle/config.yaml': BARE });
  p.write('README.md', 'uncommitted');
  const app = openProject({ ...p.options, cwd: p.at('app') });
  const run = (script) => app.run('w', { answers: { edit: does(shell(script)) } });
  expect(await run('cp ../README.md copy.txt')).toMatchObject({ status: 'succeeded' });
  expect((await run('echo x > ../README.md')).error.message).toContain('README.md is outside the workspace');
  expect(['app/copy.txt', 'README.md'].map(p.read)).toEqual(['uncommitted', 'uncommitted']);
  app.close();
});

test('a repository with no commit will do, and a folder that is none is refused with the fix', async () => {
  const p = writing(ONE, BARE);
  fs.rmSync(p.at('.git'), { recursive: true });
  const answers = { edit: does(write('a.txt', 'a')) };
  expect((await p.run(answers)).error).toMatchObject({ code: 'RUN-009', message: expect.stringContaining('git init') });
  p.git('init', '-q');
  await p.run(answers);
  expect(p.read('a.txt')).toBe('a');
});
