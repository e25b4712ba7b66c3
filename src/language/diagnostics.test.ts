import { expect, test } from 'vitest';
import { diagnose, nearest } from './diagnostics.ts';

test.each([
  ['agnet', 'agent'],
  ['HumanGate', 'human_gate'],
  ['timeout', 'timeout_minutes'],
  ['colour', undefined],
  ['a'.repeat(100_000), undefined],
])('the nearest key, case %#', (word, key) => {
  expect(nearest(word, ['agent', 'ask', 'human_gate', 'timeout_minutes'])).toBe(key);
});

test('only the start of a huge line is quoted', () => {
  const source = { file: 'w.yaml', text: `a\r\n${'b'.repeat(5000)}` };
  const found = diagnose(source, { code: 'PARSE-002', at: 4003, message: 'Wrong.', hint: 'Fix it.' });
  expect([found.line, found.column, found.source.length]).toEqual([2, 4001, 1000]);
});
