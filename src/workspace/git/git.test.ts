import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { byModel, noBubblewrap, scratch } from '../workspace.fixture.ts';
import { addWorktree, commitWorktree, removeWorktree } from './worktree.ts';

function repository(options = {}) {
  const files = { 'a.txt': 'one\n', 'sub/b.txt': 'two\n', '.gitignore': 'built/\n', '.heddle/config.yaml': '' };
  const s = scratch({ ...options, files: { ...files, ...options.files } });
  s.commit();
  return { ...s, place: (run) => ({ repository: s.root, home: s.home, run, env: s.env }) };
}

describe('trees', () => {
  test('follow tracked and untracked files, and neither ignored ones nor .heddle', async () => {
    const s = repository();
    const workspace = s.open();
    const before = await workspace.tree();
    for (const path of ['built/x', '.heddle/config.yaml', '.heddle/new']) s.write(path, 'changed');
    expect(await workspace.tree()).toBe(before);
    s.write('a.txt', 'uno\n');
    s.write('née *.txt', 'new\n');
    fs.rmSync(s.at('sub'), { recursive: true });
    const diff = await workspace.diff(before, await workspace.tree());
    expect(diff).toMatch(/-one\n\+uno\n[^]*née \*\.txt[^]*\+new\n[^]*-two\n/);
  });

  test.for(['a conflict', 'a sparse index'])('leave .heddle out with %s there', async (state) => {
    const s = repository();
    const workspace = s.open();
    const before = await workspace.tree();
    if (state === 'a sparse index') s.git('sparse-checkout', 'set', '--sparse-index', 'sub');
    else {
      s.write('.heddle/config.yaml', 'ours');
      s.git('stash');
      s.write('.heddle/config.yaml', 'theirs');
      s.git('commit', '-qam', 'Change it');
      expect(() => s.git('stash', 'pop')).toThrow('stash pop');
    }
    expect(await workspace.tree()).toBe(before);
    expect(s.git('ls-tree', '--name-only', 'HEAD')).toContain('.heddle');
  });

  test("leave the user's index and objects alone, whatever git variables are set", async () => {
    const s = repository({ env: { GIT_DIR: '/nowhere', GIT_INDEX_FILE: '.git/index' } });
    s.write('new.txt', 'new');
    const state = () => [fs.readFileSync(s.at('.git/index')), fs.readdirSync(s.at('.git'), { recursive: true })];
    const before = state();
    const trees = await Promise.all([s.open().tree(), s.open().tree()]);
    expect(trees).toEqual([expect.stringMatching(/^\w{40}$/), trees[0]]);
    expect(state()).toEqual(before);
  });

  test('a diff shows text that new attributes call binary', async () => {
    const s = repository();
    const workspace = s.open();
    const before = await workspace.tree();
    s.write('.gitattributes', '* -diff\n');
    s.write('a.txt', 'uno\n');
    s.git('add', '.gitattributes');
    expect(await workspace.diff(before, await workspace.tree())).toContain('-one\n+uno\n');
  });

  test('are not stopped by what a killed process of the same id left', async () => {
    const s = repository();
    for (let n = 0; n < 100; n++) s.write(`../state/runs/r1/index-${process.pid}-${n}.lock`, '');
    s.write('new.txt', 'new');
    expect(await s.open().tree()).toMatch(/^\w{40}$/);
  });

  test('a diff shows no .env file and no secret', async () => {
    const s = repository({ env: { TOKEN: 'not-a-real-token' }, secrets: ['TOKEN'] });
    const workspace = s.open();
    const before = await workspace.tree();
    s.write('sub/.env', 'private');
    s.write('.env.example', 'not-a-real-token\n');
    const diff = await workspace.diff(before, await workspace.tree());
    expect(diff).toContain('+***\n');
    expect(diff).not.toMatch(/private|not-a-real/);
  });

  test('cope with a folder that became a link, and with a nested repository', async () => {
    const s = repository({ files: { 'other/b.txt': 'three\n' } });
    const workspace = s.open();
    const before = await workspace.tree();
    fs.rmSync(s.at('sub'), { recursive: true });
    fs.symlinkSync('other', s.at('sub'));
    s.git('init', '-q', 'nested');
    expect(await workspace.diff(before, await workspace.tree())).toContain('new file mode 120000');
  });

  test('cover only a project that is part of a larger repository', async () => {
    const s = repository();
    const workspace = s.open({ root: s.at('sub') });
    const before = await workspace.tree();
    s.write('a.txt', 'elsewhere');
    expect(await workspace.tree()).toBe(before);
    fs.rmSync(s.at('sub/b.txt'));
    expect(await workspace.diff(before, await workspace.tree())).toContain('--- a/b.txt');
  });

  test('a stamp follows the content without storing it, and does not read a bulk of untracked files', async () => {
    const s = repository();
    const workspace = s.open();
    s.write('new.txt', 'new');
    const stamp = await workspace.stamp();
    expect(fs.existsSync(`${s.home}/runs/r1/objects/${s.git('hash-object', 'new.txt').slice(0, 2)}`)).toBe(false);
    expect(await workspace.tree()).toBe(stamp);
    s.write('bulk.bin');
    fs.truncateSync(s.at('bulk.bin'), 2 ** 36);
    const bulky = await workspace.stamp();
    expect(await workspace.stamp()).toBe(bulky);
    s.write('new.txt', 'newer');
    expect(new Set([stamp, bulky, await workspace.stamp()]).size).toBe(3);
  });

  test.for([
    ['', 'sha1'],
    ['app/', 'sha256'],
  ])('a stamp is the same before and after a commit, in "%s" with %s', async ([folder, format]) => {
    const names = ['.heddle/config.yaml', 'run.sh', 'née\tb.txt', 'a/b.txt', 'a.txt', '../above.txt'];
    const s = scratch({ files: Object.fromEntries(names.map((name) => [folder + name, name])) });
    fs.symlinkSync('a.txt', s.at(`${folder}link`));
    s.git('init', '-q', '-b', 'main', `--object-format=${format}`);
    const workspace = s.open({ root: s.at(folder) });
    const stamp = await workspace.stamp();
    s.git('add', '-A');
    s.git('commit', '-qm', 'Start');
    s.write(`${folder}.heddle/config.yaml`, 'changed');
    expect(await workspace.stamp()).toBe(stamp);
    s.write(`${folder}a.txt`, 'changed');
    s.git('add', '-A');
    expect(await workspace.stamp()).not.toBe(stamp);
  });

  test('do not read a bulk of untracked files either, but show each that changes', async () => {
    const s = repository();
    for (const name of ['data/bulk.bin', 'data/edited.txt', 'data/gone.txt']) s.write(name, 'old');
    fs.truncateSync(s.at('data/bulk.bin'), 2 ** 36);
    // A file's time moves in ticks of a few milliseconds.
    await sleep(20);
    const before = await s.open().tree({ first: true });
    s.write('data/edited.txt', 'edited\n');
    fs.rmSync(s.at('data/gone.txt'));
    const workspace = s.open();
    expect(await workspace.diff(before, await workspace.tree())).toMatch(/\+edited\n[^]*-data\/gone\.txt\n/);
  });

  test('need a repository, but no commit', async () => {
    const s = scratch({ files: { a: '' } });
    expect(await s.open().tree()).toBeUndefined();
    s.git('init', '-q');
    expect(await s.open().tree()).toMatch(/^\w{40}$/);
  });
});

describe('worktrees', () => {
  test('are cut from HEAD, side by side, and each commits to its own branch', async () => {
    const s = repository();
    s.git('switch', '-qc', 'topic');
    s.write('a.txt', 'topic\n');
    s.git('commit', '-qam', 'Topic');
    const runs = ['r1', 'r2', 'r3', 'r4'];
    const trees = await Promise.all(runs.map((run) => addWorktree(s.place(run))));
    for (const { root, branch } of trees) fs.appendFileSync(`${root}/a.txt`, branch);
    await Promise.all(trees.map(({ root }) => commitWorktree(root, 'Work', s)));
    expect(runs.map((run) => s.git('show', `heddle/${run}:a.txt`))).toEqual(runs.map((run) => `topic\nheddle/${run}`));
    expect(s.git('status', '--porcelain', '--branch')).toBe('## topic');
    expect(await commitWorktree(trees[0].root, 'Nothing', s)).toBeUndefined();
    await removeWorktree(s.place('r1'));
    expect(s.git('worktree', 'list')).not.toContain('heddle/r1');
    expect(s.git('log', '-1', '--format=%s', 'heddle/r1')).toBe('Work');
  });

  test('commit no secret and no new .env file, and run no hook', async () => {
    const files = { 'hooks/hook.sh': '#!/bin/sh\ntouch "$HOME/hooked"' };
    const s = repository({ files, env: { TOKEN: 'not-a-real-token' }, secrets: ['TOKEN'] });
    for (const hook of ['post-checkout', 'reference-transaction'])
      fs.symlinkSync(s.at('hooks/hook.sh'), s.at(`.git/hooks/${hook}`));
    const { root } = await addWorktree(s.place('r1'));
    fs.writeFileSync(`${root}/.env`, 'not-a-real-token');
    fs.writeFileSync(`${root}/c.txt`, 'has not-a-real-token');
    await expect(commitWorktree(root, 'Work', s)).rejects.toMatchObject({
      code: 'SEC-004',
      message: expect.stringContaining('c.txt'),
    });
    fs.writeFileSync(`${root}/c.txt`, 'clean');
    await commitWorktree(root, 'Work', s);
    expect(s.git('diff', '--name-only', 'main', 'heddle/r1')).toBe('c.txt');
    expect(s.exists('../user/hooked')).toBe(false);
  });

  test("do not take a local model's placeholder key for a secret", async () => {
    const settings = { providers: { local: { type: 'openai-compatible', api_key_env: 'LOCAL_KEY' } } };
    const s = repository({ settings, env: { LOCAL_KEY: 'none' }, secrets: ['LOCAL_KEY'] });
    const { root } = await addWorktree(s.place('r1'));
    fs.writeFileSync(`${root}/c.txt`, 'display: none');
    expect(await commitWorktree(root, 'Work', s)).toBe(s.git('rev-parse', 'heddle/r1'));
  });

  test('need a repository with a commit', async () => {
    const s = scratch();
    const add = () => addWorktree({ ...s, repository: s.root, run: 'r1' });
    await expect(add()).rejects.toThrow('git init');
    s.git('init', '-q');
    await expect(add()).rejects.toThrow('no commit');
    const bare = { ...s, env: { PATH: '' }, repository: s.root, run: 'r1' };
    await expect(addWorktree(bare)).rejects.toThrow('git is not installed');
  });

  test.skipIf(noBubblewrap).for(['/var/tmp', '/tmp'])(
    "in bubblewrap under %s, let an agent read the history but not move a branch or touch the user's checkout",
    async (under) => {
      const s = repository({ under });
      s.write('.env', 'private');
      const { root } = await addWorktree(s.place('r1'));
      const script = `git log --format=%s; echo x >>a.txt; git branch other; touch ${s.root}/c; cat ${s.root}/.env`;
      const { output } = await s.sh(script, { workspace: s.open({ root }), authority: byModel() });
      expect(output).toMatch(/^Start\n/);
      expect(output).not.toContain('private');
      expect([s.git('branch', '--list', 'other'), s.exists('c')]).toEqual(['', false]);
      expect(fs.readFileSync(`${root}/a.txt`, 'utf8')).toBe('one\nx\n');
    },
  );
});
