import fs from 'node:fs';
import { expect, test } from 'vitest';
import { scratch } from '../../test/scratch.ts';
import { findRoot, homeOf } from './places.ts';

test('the root is the nearest .heddle, else the git root, else the folder itself', () => {
  const { dir, top } = scratch({ 'a/b/file.txt': '', 'c/.heddle': 'Not a folder.' });
  fs.writeFileSync(`${dir}/a/.git`, 'gitdir: ../.git');
  expect([findRoot(`${dir}/a/b`), findRoot(`${dir}/c`)]).toEqual([dir, dir]);
  fs.rmSync(`${dir}/.heddle`, { recursive: true });
  expect(findRoot(`${dir}/a/b`)).toBe(`${dir}/a`);
  expect(findRoot(`${top}/home`)).toBe(`${top}/home`);
});

test('the root is a real path, and a folder that is not there is refused', () => {
  const { dir, top } = scratch();
  fs.symlinkSync(dir, `${top}/link`);
  expect(findRoot(`${top}/link`)).toBe(dir);
  expect(() => findRoot(`${top}/nowhere`)).toThrow('is not a folder');
});

test.each([
  [{ HEDDLE_HOME: '/state', XDG_STATE_HOME: '/xdg' }, 'linux', '/state'],
  [{ HEDDLE_HOME: '', XDG_STATE_HOME: '/xdg' }, 'linux', '/xdg/heddle'],
  [{ HOME: '/user', XDG_STATE_HOME: 'relative' }, 'linux', '/user/.local/state/heddle'],
  [{ HOME: '/user' }, 'darwin', '/user/Library/Application Support/heddle'],
])('with %j on %s, state lives in %s', (env, platform, home) => {
  expect(homeOf(env, platform)).toBe(home);
});
