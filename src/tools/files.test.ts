import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { failure, permitting, rig, SECRET } from './tools.fixture.ts';

test('read_file gives the text as it is, less a BOM and secrets', async () => {
  const { step, agent } = rig({ 'é.txt': `\uFEFFcafé\r\n${SECRET}\r\nend`, 'empty.txt': '' });
  const text = await step('read_file', { path: 'é.txt' });
  expect(text).toMatch(/^café\r\n.+\r\nend$/);
  expect(text).not.toContain(SECRET);
  expect(await step('read_file', { path: 'é.txt', limit: 1 })).toBe('café\r\n');
  expect(await step('read_file', { path: 'é.txt', offset: 3 })).toBe('end');
  expect(await failure(step('read_file', { path: 'é.txt', offset: 4 }))).toMatch(/past the end: 3 lines/);
  expect([await step('read_file', { path: 'empty.txt' }), await agent('read_file', { path: 'empty.txt' })]).toEqual([
    '',
    '[The file is empty.]',
  ]);
});

test('a step gets a long file whole, and an agent in pages that add up to it', async () => {
  const lines = Array.from({ length: 5000 }, (_, n) => `line ${n} of a long file\n`).join('');
  const content = `${lines}x${'😀'.repeat(50_000)}\n${lines}`;
  const { step, agent } = rig({ 'long.txt': content });
  expect(await step('read_file', { path: 'long.txt' })).toBe(content);
  let [whole, position] = ['', {}];
  for (;;) {
    const page = await agent('read_file', { path: 'long.txt', ...position });
    expect([page.length < 41_000, page.isWellFormed()]).toEqual([true, true]);
    const note = /(?:\[Lines|\n\[This line).* offset: (\d+)(?:, column: (\d+))?\.\]$/.exec(page);
    whole += page.slice(0, note?.index);
    if (!note) break;
    position = { offset: Number(note[1]), column: Number(note[2] ?? 1) };
  }
  expect(whole).toBe(content);
});

test('what is not a text file is refused in words', async () => {
  const { step, dir } = rig({ 'src/a.ts': 'a', 'logo.png': 'PNG\0\0' });
  execFileSync('mkfifo', [join(dir, 'pipe')]);
  const read = (path) => failure(step('read_file', { path }));
  expect(await read('nope.ts')).toMatch(/^RUN-001 Cannot read nope.ts: there is no such file/);
  expect(await read('src')).toMatch(/is a folder/);
  expect(await read('logo.png')).toMatch(/binary file of 5 bytes/);
  expect(await read('pipe')).toMatch(/not a regular file/);
  const write = (path) => failure(step('write_file', { path, content: '' }));
  expect(await write('src')).toMatch(/is a folder/);
  expect(await write('.')).toMatch(/is a folder/);
  expect(await write('src/a.ts/b')).toMatch(/is a file, not a folder/);
});

test('write_file makes folders, keeps a mode, writes through a link and leaves nothing else', async () => {
  const { step, read, dir, git } = rig({ 'run.sh': 'old' });
  fs.symlinkSync('run.sh', join(dir, 'alias'));
  expect(await step('write_file', { path: 'a/b/c.txt', content: '1\r\n2\n' })).toBe('Created a/b/c.txt (2 lines).');
  expect(await step('write_file', { path: 'alias', content: 'new' })).toBe('Replaced alias (1 line).');
  expect([read('a/b/c.txt'), read('run.sh'), fs.statSync(join(dir, 'run.sh')).mode & 0o777]).toEqual([
    '1\r\n2\n',
    'new',
    0o755,
  ]);
  expect(git('status', '--porcelain', '-uall')).toBe(' M run.sh\n?? a/b/c.txt\n?? alias\n');
});

test('file tools keep to the workspace, its protected paths and the permits', async () => {
  const { step, dir, top, exists } = rig({ '.env': 'A=1', 'src/a.ts': 'a', 'docs/b.md': 'b' });
  fs.writeFileSync(join(top, 'outside.txt'), 'x');
  fs.symlinkSync(top, join(dir, 'up'));
  const authority = permitting({ read: ['docs/**'], write: ['src/**'] });
  const edit = { old_string: 'a', new_string: 'b' };
  const refusals = [
    step('read_file', { path: '../outside.txt' }),
    step('read_file', { path: 'up/outside.txt' }),
    step('read_file', { path: '.env' }),
    step('read_file', { path: 'src/a.ts' }, { authority }),
    step('write_file', { path: 'up/new.txt', content: '' }),
    step('write_file', { path: '.heddle/config.yaml', content: '' }),
    step('write_file', { path: 'docs/new/c.md', content: '' }, { authority }),
    step('write_file', { path: 'c.md', content: '' }, { readOnly: true }),
    step('edit_file', { path: '.env', ...edit }),
    step('edit_file', { path: 'src/a.ts', ...edit }, { authority }),
  ];
  for (const said of await Promise.all(refusals.map(failure))) expect(said).toMatch(/^SEC-004 /);
  expect([exists('../new.txt'), exists('docs/new'), exists('c.md')]).toEqual([false, false, false]);
});

test("the run's folder is open whatever the permits say, and leads nowhere else", async () => {
  const { step, workspace } = rig();
  const [path, more] = [join(workspace.runDir, 'notes/a.md'), { authority: permitting({}) }];
  await step('write_file', { path, content: 'kept' }, more);
  expect(await step('read_file', { path }, more)).toBe('kept');
  expect(await step('list_files', { path: workspace.runDir }, more)).toEqual([path]);
  expect(await failure(step('write_file', { path: `${workspace.runDir}/../x`, content: '' }))).toMatch(/^SEC-004/);
});

test('write_file makes a .env file, and replaces only one that it may read', async () => {
  const { step, read, dir } = rig({ '.env': 'KEY=mine' });
  fs.symlinkSync('.env', join(dir, 'link.txt'));
  for (const path of ['.env', 'link.txt'])
    expect(await failure(step('write_file', { path, content: '' }))).toMatch(/^SEC-004 .*would be lost.*allow/);
  expect(read('.env')).toBe('KEY=mine');
  const facts = new Map();
  const repeated = () => step('write_file', { path: 'web/.env', content: 'A=1' }, { facts });
  expect([await repeated(), await repeated()]).toHaveLength(2);
  await step(
    'write_file',
    { path: '.env', content: 'KEY=new' },
    { authority: permitting({ read: ['.env'], write: true }) },
  );
  expect([read('.env'), read('web/.env')]).toEqual(['KEY=new', 'A=1']);
});

test.for([
  ['a dependency', 'node_modules/dep/.env'],
  ['a virtual environment', '.venv/.env.local'],
  ['the state folder', 'state/signing-key.pem'],
  ['a home folder', '.ssh/id_ed25519'],
])('no tool reads or replaces the secrets of %s inside the workspace', async ([, path]) => {
  const folder = dirname(path);
  const files = { '.gitignore': 'node_modules\n.venv\n', [path]: 'private' };
  const { step, read } = rig(files, {}, (root) => ({ HOME: root, HEDDLE_HOME: join(root, 'state') }));
  const edit = { path, old_string: 'private', new_string: 'changed' };
  const calls = [step('read_file', { path }), step('edit_file', edit), step('write_file', { path, content: '' })];
  calls.push(step('search', { pattern: 'private', path }));
  for (const refusal of await Promise.all(calls.map(failure))) expect(refusal).toMatch(/^SEC-004/);
  for (const from of ['.', folder]) {
    expect(await step('search', { pattern: 'private', path: from }).catch(() => [])).toEqual([]);
  }
  expect(read(path)).toBe('private');
});
