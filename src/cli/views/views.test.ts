import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shellWord } from '../../program/shell-word.ts';
import { printable, red } from '../style.ts';
import { cost, duration, wrap } from '../text.ts';
import { diagnosticLines } from './diagnostics.ts';
import { diffLines, reportLines } from './report.ts';
import { inTreeOrder } from './tree.ts';

const plain = (lines) => printable(lines.join('\n'));

test('only our own colours reach a terminal', () => {
  expect(printable(red('a\x1b[2J\x1b[8mb\r\x07\x9b\u202ec'), true)).toBe('\x1b[31mabc\x1b[39m');
});

test('a sequence hides no text', () => {
  expect(printable('\x1b]0;rm -rf\x07')).toContain('rm -rf');
});

test('any report is rendered, with no control character left', () => {
  const piece = fc.constantFrom('\x1b', '[', '31m', ']', '\r', '\n', '\0', '`', '```', '**', '# ', '[/b]', 'é', ' ');
  const rendered = (pieces) => !/[^\P{Cc}\n\t]/u.test(plain(reportLines(pieces.join(''))));
  fc.assert(fc.property(fc.array(piece), rendered), { seed: 1 });
});

test('of a report with very many lines, the head and the tail are shown', () => {
  const lines = reportLines(`first\n${'y\n'.repeat(1_000_000)}last`);
  expect(lines.length).toBeLessThan(100_000);
  expect(plain(lines)).toMatch(/^ +│ first\n[^]*--json prints all[^]*last$/);
});

test('the marks stand under the fault, far along a line too', () => {
  const source = `${'\t'.repeat(300)}human_gat: true`;
  const where = { file: 'w.yaml', line: 4, column: 301, source };
  const fault = { ...where, code: 'PARSE-002', severity: 'error', message: 'Unknown key.', hint: 'Fix it.' };
  const [head, quoted, marks, hint] = plain(diagnosticLines(fault)).split('\n');
  expect([head, hint.trim()]).toEqual(['w.yaml:4:301 error PARSE-002 Unknown key.', 'hint: Fix it.']);
  expect(marks.indexOf('^^^^^^^^^')).toBe(quoted.indexOf('human_gat'));
});

test('a changed line that looks like a header is shown and counted', () => {
  const diff = 'diff --git a/q.sql b/q.sql\nindex 1..2\n--- a/q.sql\n+++ b/q.sql\n@@ -1 +1 @@\n--- old\n+++ new\n';
  expect(plain(diffLines(diff))).toBe('  1 file changed, +1 -1\n  │ q.sql\n  │ @@ -1 +1 @@\n  │ --- old\n  │ +++ new');
  expect(plain(diffLines(diff, 2))).toContain('2 more lines');
});

test('steps that started side by side stand under their own parents', () => {
  const started = ['each#1', 'each#1[0]', 'each#1[1]', 'each#1[0]/a#1', 'each#1[1]/a#1', 'end#1'];
  const ordered = inTreeOrder(started.map((address) => ({ address }))).map(({ address }) => address);
  expect(ordered).toEqual(['each#1', 'each#1[0]', 'each#1[0]/a#1', 'each#1[1]', 'each#1[1]/a#1', 'end#1']);
});

test('an unknown price is never zero, and a small one is not rounded away', () => {
  expect([null, 0, 0.0012, 0.05, 12].map((usd) => cost({ usd }))).toEqual([
    'cost unknown',
    '',
    '$0.0012',
    '$0.05',
    '$12.00',
  ]);
});

test('times, list items and shell words', () => {
  expect([40, 59_990, 3_700_000].map(duration)).toEqual(['0.0s', '1m 0s', '1h 1m']);
  expect(wrap('- one two three', 10)).toEqual(['- one two', '  three']);
  expect(['w.yaml', 'a#1[0]', "it's"].map(shellWord)).toEqual(['w.yaml', "'a#1[0]'", String.raw`'it'\''s'`]);
});
