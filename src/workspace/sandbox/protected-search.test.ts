import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { findProtected, withWatches } from './protected-search.ts';

test('what is added to a folder that was searched before is found, even if its time is set back', () => {
  const root = fs.realpathSync(fs.mkdtempSync('/var/tmp/heddle-search-'));
  onTestFinished(() => {
    vi.useRealTimers();
    fs.rmSync(root, { recursive: true });
  });
  const deep = `${root}/a/b`;
  fs.mkdirSync(deep, { recursive: true });
  fs.symlinkSync(`${root}/target`, `${deep}/.env.local`);
  fs.utimesSync(deep, 1000, 1000);
  const { ctimeMs } = fs.statSync(deep);
  vi.setSystemTime(Date.now() + 60_000);
  expect(findProtected(root)).toEqual({ env: [], git: [] });

  fs.writeFileSync(`${root}/target`, 'KEY=1');
  fs.writeFileSync(`${deep}/.env`, 'KEY=1');
  fs.mkdirSync(`${deep}/.git`);
  // Only the test's clock has gone on, so the file system's may still have to tick.
  do for (const folder of [root, deep]) fs.utimesSync(folder, 1000, 1000);
  while (fs.statSync(deep).ctimeMs === ctimeMs);
  const { env, git } = findProtected(root);
  expect([env.sort(), git]).toEqual([[`${deep}/.env`, `${deep}/.env.local`], [`${deep}/.git`]]);
});

test.for([0o000, 0o311, 0o644])('a folder of mode %i hides nothing, and keeps it if it holds nothing', (mode) => {
  const root = fs.realpathSync(fs.mkdtempSync('/var/tmp/heddle-search-'));
  onTestFinished(() => {
    fs.chmodSync(`${root}/plain`, 0o700);
    fs.rmSync(root, { recursive: true });
  });
  for (const folder of ['api/deep', 'plain']) fs.mkdirSync(`${root}/${folder}`, { recursive: true });
  fs.writeFileSync(`${root}/api/deep/.env`, 'KEY=1');
  for (const folder of ['api/deep', 'api', 'plain']) fs.chmodSync(`${root}/${folder}`, mode);
  expect(findProtected(root).env).toEqual([`${root}/api/deep/.env`]);
  expect(['api', 'plain'].map((folder) => fs.statSync(`${root}/${folder}`).mode & 0o777)).toEqual([mode | 0o500, mode]);
});

test.skipIf(process.platform !== 'linux')('a .env file that no path can name is refused, and not missed', () => {
  const root = fs.realpathSync(fs.mkdtempSync('/var/tmp/heddle-search-'));
  onTestFinished(() => execFileSync('rm', ['-r', root]));
  const inLatin1 = (path) => Buffer.from(`${root}/caf\u00e9/${path}`, 'latin1');
  for (const path of ['', 'app']) fs.mkdirSync(inLatin1(path));
  expect(findProtected(root).env).toEqual([]);
  fs.writeFileSync(inLatin1('app/.env'), 'KEY=1');
  expect(() => findProtected(root)).toThrow('Rename the folder');
});

describe.skipIf(process.platform !== 'linux')('in a large tree that is searched again and again', () => {
  /** Gives the root once it is watched. The clock stands still, so no watch gets too old. */
  async function watchedTree() {
    const root = fs.realpathSync(fs.mkdtempSync('/var/tmp/heddle-search-'));
    for (let n = 0; n < 250; n++) fs.mkdirSync(`${root}/src/m${n}`, { recursive: true });
    for (const name of ['a.log', 'b.log']) fs.writeFileSync(`${root}/src/m1/${name}`, '');
    vi.useFakeTimers({ toFake: ['Date', 'setTimeout', 'clearTimeout'], now: Date.now() + 1000 });
    onTestFinished(() => {
      vi.runAllTimers();
      vi.useRealTimers();
      fs.rmSync(root, { recursive: true });
    });
    const find = () => withWatches(() => findProtected(root));
    for (let n = 0; n < 3; n++) await find();
    expect((await find()).git).toBe((await find()).git);
    return { root, find };
  }

  test.for(['src/m7', 'src/m7/new/deeper'])('a file that was made a moment ago in %s is found', async (folder) => {
    const { root, find } = await watchedTree();
    fs.mkdirSync(`${root}/${folder}`, { recursive: true });
    fs.writeFileSync(`${root}/${folder}/.env`, 'KEY=1');
    expect((await find()).env).toEqual([`${root}/${folder}/.env`]);
  });

  test('so is one whose folder was locked since', async () => {
    const { root, find } = await watchedTree();
    fs.writeFileSync(`${root}/src/m7/.env`, 'KEY=1');
    for (let n = 0; n < 4; n++) await find();
    fs.chmodSync(`${root}/src/m7`, 0);
    expect([(await find()).env.length, fs.statSync(`${root}/src/m7`).mode & 0o777]).toEqual([1, 0o500]);
  });

  test('so is one that is looked for at once, with no turn of the event loop between', async () => {
    const { root } = await watchedTree();
    fs.writeFileSync(`${root}/.env`, 'KEY=1');
    expect(findProtected(root).env).toEqual([`${root}/.env`]);
  });

  test('so is one that came after more writes than the kernel queues', async () => {
    const { root, find } = await watchedTree();
    for (let n = 0; n < 10_000; n++)
      for (const name of ['a.log', 'b.log']) fs.chmodSync(`${root}/src/m1/${name}`, 0o644);
    fs.writeFileSync(`${root}/src/m9/.env`, 'KEY=1');
    expect((await find()).env).toEqual([`${root}/src/m9/.env`]);
  });
});
