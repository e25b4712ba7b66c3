import fs from 'node:fs';
import { expect, test } from 'vitest';
import { USER_AUTHORITY } from '../program/authority.ts';
import { resolveInside } from './paths.ts';
import { permitting, scratch } from './workspace.fixture.ts';

function linked(links) {
  const s = scratch({ files: { 'src/a': '', '.env': '', '.heddle/a': '', 'team/a': '' } });
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, s.at(name));
  return { ...s, resolve: (path, mode, authority = USER_AUTHORITY) => resolveInside(s.root, path, authority, mode) };
}

test('a path is judged by where it leads, even if nothing is there yet', () => {
  const s = linked({ alias: 'src' });
  expect(s.resolve('alias/new/b', 'write')).toBe(s.at('src/new/b'));
  expect(s.resolve(s.at('..name'), 'read')).toBe(s.at('..name'));
  expect(() => s.resolve('alias/a', 'write', permitting({ write: ['alias/**'] }))).toThrow('Writing src/a');
});

test.for(['../out', '../projèct2/a', 'up/out', 'dangling', 'loop', 'a\0b'])('%j is refused', (path) => {
  const s = linked({ up: '..', dangling: '../absent/file', loop: 'loop' });
  expect(() => s.resolve(path, 'write')).toThrow(expect.objectContaining({ code: 'SEC-004' }));
});

test('a link opens no protected path, from either end', () => {
  const s = linked({ config: '.heddle', settings: '.env', '.claude': 'team', '.env.local': 'src/a' });
  for (const path of ['config/a', '.claude/a', 'team/b']) expect(() => s.resolve(path, 'write')).toThrow('protected');
  for (const path of ['settings', '.env.local']) expect(() => s.resolve(path, 'read')).toThrow('protected');
  expect(s.resolve('config/a', 'read')).toBe(s.at('.heddle/a'));
});
