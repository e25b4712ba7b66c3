import fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { failure, rig, SECRET } from './tools.fixture.ts';

const CODE =
  'function total(items) {\n\tlet sum = 0;\n\tfor (const item of items) sum += item.price;\n\treturn sum;\n}\n';

function editor(content: string) {
  const project = rig({ 'a.js': content });
  const edit = (old_string, new_string, more = {}, context?) =>
    project.step('edit_file', { path: 'a.js', old_string, new_string, ...more }, context);
  return { ...project, edit, content: () => project.read('a.js') };
}

test('the replacement is plain text', async () => {
  const { edit, content } = editor(CODE);
  expect(await edit('return sum;', "return '$&$1';")).toBe('Replaced 1 occurrence in a.js, at line 4.');
  expect(content()).toContain("\treturn '$&$1';\n}");
});

test('a file with CRLF and a BOM ends up as its clean twin does, and keeps both', async () => {
  const { edit, content, write } = editor('');
  const text = fc.string({ unit: fc.constantFrom('a', 'é', '\n', ' '), maxLength: 12 });
  const windows = (plain) => `\uFEFF${plain.replaceAll('\n', '\r\n')}`;
  await fc.assert(
    fc.asyncProperty(text, text, text, text, async (before, old, after, replacement) => {
      fc.pre(old !== '' && old !== replacement);
      const plain = `#\n${before}${old}${after}`;
      write('a.js', windows(plain));
      await edit(old, replacement, { replace_all: true });
      expect(content()).toBe(windows(plain.replaceAll(old, replacement)));
    }),
    { seed: 6, numRuns: 60 },
  );
});

test('mixed line endings stay as they are outside the edit', async () => {
  const { edit, content } = editor('a\r\nb\nc\r\nd\n');
  await edit('b\r\nc', 'B\nB\nC');
  expect(content()).toBe('a\r\nB\nB\nC\r\nd\n');
});

test('an ambiguous piece is refused with its lines, overlapping ones too', async () => {
  const { edit, content } = editor('x\nx\nx\n');
  expect(await failure(edit('x\nx', 'y'))).toMatch(/occurs 2 times in a.js \(lines 1, 2\).*replace_all/);
  expect(await edit('x', 'y', { replace_all: true })).toBe('Replaced 3 occurrences in a.js, at lines 1, 2, 3.');
  expect(content()).toBe('y\ny\ny\n');
});

test('a failed match says what differs, and quotes the closest text', async () => {
  const { edit, content } = editor(CODE);
  expect(await failure(edit('  let sum = 0;\n  for (const', 'z'))).toMatch(
    /Only the white space differs\. At line 2 the file has "\\tlet sum = 0;" where old_string has " {2}let sum = 0;"/,
  );
  const misquoted = await failure(edit('let sum = 0;\n\tfor (const it of items) sum += it.price;\n\treturn sum;', 'z'));
  expect(misquoted).toMatch(/At line 3 the file has .*item\.price.*\nThe closest text, from line 2:\n\tlet sum = 0;\n/);
  expect(await failure(edit('function totals(items) {', 'z'))).toMatch(/At line 1 the file has "function total\(/);
  expect(await failure(edit('return total;', 'return sum;'))).toMatch(/may have been made/);
  expect(await failure(edit('import fs from "fs"', 'z'))).toMatch(/Nothing there is like it/);
  expect(await failure(edit('sum', 'sum'))).toMatch(/are the same/);
  expect(content()).toBe(CODE);
});

test('a failed match quotes no secret, and an edit keeps it in the file', async () => {
  const { edit, content } = editor(`const token = '${SECRET}';\n`);
  expect(await failure(edit('const token = 1;', 'z'))).not.toContain(SECRET);
  await edit('const', 'let');
  expect(content()).toBe(`let token = '${SECRET}';\n`);
});

test('a file in another encoding is left alone', async () => {
  const { edit, dir } = editor('');
  fs.writeFileSync(join(dir, 'a.js'), Buffer.from('café', 'latin1'));
  expect(await failure(edit('caf', 'th'))).toMatch(/not UTF-8/);
});

test('the repeat after a crash makes the edit exactly once, on either side of the write', async () => {
  const { edit, content, write } = editor('one\n');
  const facts = new Map();
  const said = await edit('one', 'one two', {}, { facts });
  expect([await edit('one', 'one two', {}, { facts }), content()]).toEqual([said, 'one two\n']);
  write('a.js', 'one\n');
  expect([await edit('one', 'one two', {}, { facts }), content()]).toEqual([said, 'one two\n']);
});

test('a file of very many lines is not taken apart to explain a failed edit', async () => {
  const { step } = rig({ 'a.txt': 'y\n'.repeat(600_000) });
  const edit = (old_string) => failure(step('edit_file', { path: 'a.txt', old_string, new_string: 'n' }));
  expect(await edit('y')).toContain('occurs over 500000 times');
  expect(await edit('yy')).toContain('Find the place with search');
});
