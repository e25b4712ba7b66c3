import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { failure, permitting, rig, SECRET } from './tools.fixture.ts';

const TREE = {
  '.gitignore': 'deps/\n*.log\n',
  '.env': 'needle',
  'src/a.ts': 'needle\n',
  'src/[id]/é b.tsx': 'needle\n',
  'src/empty.ts': '',
  'docs/c.md': 'needle\n',
  'deps/lib/index.js': 'needle\n',
  'out.log': 'needle\n',
};
const VISIBLE = ['.gitignore', 'README.md', 'docs/c.md', 'src/[id]/é b.tsx', 'src/a.ts', 'src/empty.ts'];
const pathsOf = (matches) => matches.map(({ path }) => path);

test('list_files heeds .gitignore, with or without a repository', async () => {
  const { step, dir, write } = rig(TREE);
  expect(await step('list_files', {})).toEqual(VISIBLE);
  write('new.txt', '');
  fs.rmSync(join(dir, 'docs/c.md'));
  const now = VISIBLE.with(2, 'new.txt');
  expect(await step('list_files', {})).toEqual(now);
  fs.rmSync(join(dir, '.git'), { recursive: true });
  expect(await step('list_files', {})).toEqual(now);
});

test('a path, a glob and a depth narrow the list', async () => {
  const { step, agent } = rig(TREE);
  const list = (args) => step('list_files', args);
  expect(await list({ depth: 1 })).toEqual(['.gitignore', 'README.md', 'docs/', 'src/']);
  expect(await list({ path: 'src/', depth: 1 })).toEqual(['src/[id]/', 'src/a.ts', 'src/empty.ts']);
  expect(await list({ path: 'src/[id]' })).toEqual(['src/[id]/é b.tsx']);
  expect(await list({ glob: '*.{md,tsx}' })).toEqual(['README.md', 'docs/c.md', 'src/[id]/é b.tsx']);
  expect(await list({ path: 'src', glob: '!*.ts' })).toEqual(['src/[id]/é b.tsx']);
  expect(await list({ path: 'deps', glob: 'lib/*' })).toEqual(['deps/lib/index.js']);
  expect(await agent('list_files', { glob: '*.rs' })).toBe('[No files.]');
  expect(await failure(list({ path: 'nope' }))).toMatch(/no such file or folder/);
  expect(await failure(list({ path: '..' }))).toMatch(/^SEC-004/);
});

test('a nested repository is listed and searched', async () => {
  const { step, git, write } = rig();
  git('init', '-q', 'vendor/inner');
  write('vendor/inner/x.c', 'needle');
  expect(await step('list_files', {})).toEqual(['README.md', 'vendor/inner/x.c']);
  expect(pathsOf(await step('search', { pattern: 'needle' }))).toEqual(['vendor/inner/x.c']);
});

test('neither tool shows a file that may not be read', async () => {
  const { step, dir, top } = rig({ ...TREE, 'moved/outside.txt': 'hay' });
  fs.mkdirSync(join(top, 'elsewhere'));
  fs.writeFileSync(join(top, 'elsewhere/outside.txt'), 'needle');
  fs.rmSync(join(dir, 'moved'), { recursive: true });
  fs.symlinkSync(join(top, 'elsewhere'), join(dir, 'moved'));
  fs.symlinkSync('.env', join(dir, 'alias.txt'));
  const search = async (args, more?) => pathsOf(await step('search', { pattern: 'needle', ...args }, more));
  expect(await search({})).toEqual(['docs/c.md', 'src/[id]/é b.tsx', 'src/a.ts']);
  for (const path of ['.env', 'alias.txt', 'moved']) expect(await failure(search({ path }))).toMatch(/^SEC-004/);
  const authority = permitting({ read: ['docs/**'] });
  expect(await search({}, { authority })).toEqual(['docs/c.md']);
  expect(await step('list_files', { depth: 1 }, { authority })).toEqual(['docs/']);
  expect(await failure(search({ path: 'src' }, { authority }))).toMatch(/^SEC-004 .*permits: \{read: \[src\]\}/);
});

test('a secret can be neither seen nor guessed', async () => {
  const { agent } = rig({ 'a.txt': `token ${SECRET}\n` });
  expect(await agent('search', { pattern: 'token' })).toMatch(/^a.txt:1:token (?!hunter)/);
  expect(await agent('search', { pattern: SECRET.slice(0, 8) })).toBe('[No matches.]');
});

test('patterns meet CRLF, a BOM and accents as they do a clean file', async () => {
  const { step } = rig({ 'a.txt': '\uFEFFÉté (x)\r\nend\r\n', 'b.bin': 'Été (x)\0' });
  const found = [{ path: 'a.txt', line: 1, text: 'Été (x)', before: [], after: [] }];
  for (const args of [
    { pattern: '^Été.*\\)$' },
    { pattern: 'été', ignore_case: true },
    { pattern: '(?i)été' },
    { pattern: ' (x', literal: true },
    { pattern: '^\\p{Lu}té' },
    { pattern: '\\)(?!\\s)' },
  ]) {
    expect(await step('search', args)).toEqual(found);
  }
  expect(await failure(step('search', { pattern: '(x' }))).toMatch(/Invalid regular expression.*set literal/);
});

test('context is shown once, and a long line around its match', async () => {
  const { agent } = rig({
    'a.txt': '1\nhit\n3\nhit\nhit\n6\n7\n',
    'min.js': `${'a'.repeat(9000)}far${'b'.repeat(9000)}`,
  });
  expect(await agent('search', { pattern: 'hit', context: 1 })).toBe(
    'a.txt-1-1\na.txt:2:hit\na.txt-3-3\na.txt:4:hit\na.txt:5:hit\na.txt-6-6',
  );
  expect(await agent('search', { pattern: 'far' })).toMatch(/^min.js:1:…a{100}farb{297}…$/);
});

test('many matches come in pages', async () => {
  const { agent } = rig({ 'a.txt': 'hit\n'.repeat(250), 'b.txt': 'many\n'.repeat(11_000) });
  expect(await agent('search', { pattern: 'hit' })).toMatch(/a.txt:200:hit\n\[50 more matches. Go on with offset: 201/);
  expect(await agent('search', { pattern: 'hit', offset: 249 })).toBe('a.txt:249:hit\na.txt:250:hit');
  expect(await agent('search', { pattern: 'many' })).toMatch(/\[At least 9800 more/);
});

test('a pattern that backtracks for ever is stopped', async () => {
  const { step } = rig({ 'a.txt': `${'a'.repeat(60)}!` });
  expect(await failure(step('search', { pattern: '^(a+)+$' }))).toMatch(/takes too long/);
});
