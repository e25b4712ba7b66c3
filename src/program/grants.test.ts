import fc from 'fast-check';
import { expect, test } from 'vitest';
import { NO_PERMITS, narrow, USER_AUTHORITY } from './authority.ts';
import {
  covers,
  enforceableOnCommands,
  intersect,
  mayExec,
  mayReach,
  mayRead,
  mayUseTool,
  mayWrite,
  permitsLine,
} from './grants.ts';
import { includes, matches } from './path-patterns.ts';

const permits = (keys) => ({ ...NO_PERMITS, ...keys });
const under = (...blocks) => blocks.reduce((above, keys) => narrow(above, { permits: permits(keys) }), USER_AUTHORITY);

test('an action needs the consent of every block above it', () => {
  const authority = under({ write: ['src/**', 'docs/*.md'] }, { write: ['**'] });
  const paths = ['src/.hidden/a', 'docs/a.md', 'docs/deep/a.md', 'srcs/a'];
  expect(paths.map((path) => !mayWrite(authority, path))).toEqual([true, true, false, false]);
  expect(mayRead(authority, 'src/a')).toContain('permits: {read: [src/a]}');
});

test('a protected path opens only to a pattern that names it, written by the author', () => {
  for (const path of ['.heddle/x', '.Git/config', 'sub/.git', '.github/workflows/ci.yml', '.claude']) {
    expect(mayWrite(under({ write: ['**', '.github/**', '.*/**'] }), path)).toContain('allow: {write:');
  }
  const block = { permits: permits({ write: ['.heddle/made/**'], read: ['**/.env'] }) };
  expect(mayWrite(narrow(USER_AUTHORITY, block), '.heddle/made/a')).toBeUndefined();
  expect(mayRead(narrow(USER_AUTHORITY, block), 'app/.env')).toBeUndefined();
  expect(mayWrite(narrow(USER_AUTHORITY, { ...block, origin: 'remote' }), '.heddle/made/a')).toBeDefined();
  const names = ['.env', 'a/.env.local', '.env.example', '.env.prod.sample', '.environment'];
  expect(names.map((name) => !mayRead(USER_AUTHORITY, name))).toEqual([false, false, true, true, true]);
  expect([covers('read', ['**'], '.env'), covers('read', true, '.env'), covers('read', ['**'], true)]).toEqual([
    false,
    true,
    true,
  ]);
});

test('programs, hosts and tools match by name', () => {
  const authority = under({ exec: ['npm', 'bin/x.sh'], net: ['Example.com', '*.example.org'], tools: ['mcp:docs/*'] });
  const allowed = (may, names) => names.filter((name) => !may(authority, name));
  expect(allowed(mayExec, ['npm', './npm', '/bin/npm', './bin/x.sh', 'x.sh'])).toEqual(['npm', './bin/x.sh']);
  expect(allowed(mayReach, ['example.com.', 'a.example.com', 'a.example.org', 'aexample.org'])).toEqual([
    'example.com.',
    'a.example.org',
  ]);
  expect(allowed(mayUseTool, ['mcp:docs/find', 'mcp:docs2/find'])).toEqual(['mcp:docs/find']);
  expect(mayReach(USER_AUTHORITY, 'example.com')).toContain('allow: {net: [example.com]}');
});

test('an intersection keeps the narrower entries, and prints as YAML', () => {
  const both = intersect(
    permits({ read: ['**'], write: ['src/**'], exec: true, net: true }),
    permits({ read: ['a/*.ts'], write: ['b'], exec: ['true'], net: true }),
  );
  expect(permitsLine(both)).toBe('permits: {read: ["a/*.ts"], exec: ["true"], net: true}');
  expect(['**', 'a/**', './a.txt', '*.ts', 'a/**/b', '{a,b}'].filter(enforceableOnCommands)).toEqual([
    '**',
    'a/**',
    './a.txt',
  ]);
});

test('a pattern that includes another matches every file that the other does', () => {
  const joined = (...parts) =>
    fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 3 }).map((each) => each.join('/'));
  const pattern = joined('a', 'b.ts', '*', '**', '*.ts');
  const sound = fc.property(pattern, pattern, joined('a', 'b.ts', '.c'), (wide, inner, path) => {
    const isMatched = inner.includes('*') ? matches(inner, path) : inner === path;
    if (includes(wide, inner) && isMatched) expect(matches(wide, path)).toBe(true);
  });
  fc.assert(sound, { seed: 1, numRuns: 5000 });
});
