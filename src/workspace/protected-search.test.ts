import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { findProtected } from './protected-search.ts';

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
