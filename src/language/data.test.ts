import fc from 'fast-check';
import { dump } from 'js-yaml';
import { expect, test } from 'vitest';
import { parseData } from './data.ts';

const parse = (text, limits) => parseData({ file: 'd.yaml', text }, limits);
const refusal = (text, limits) => parse(text, limits).diagnostics.map(({ code, message }) => `${code} ${message}`);

test('any JSON value comes back, from JSON and from YAML', () => {
  const property = fc.property(fc.jsonValue({ stringUnit: 'grapheme' }), (value) => {
    const written = JSON.stringify(value);
    for (const text of [written, JSON.stringify(value, null, '\t'), dump(JSON.parse(written))]) {
      expect(JSON.stringify(parse(text).value)).toBe(written);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('scalars follow YAML 1.2', () => {
  expect(parse('[no, off, 010, 2026-01-01, "False", True, !!str 1, !!int "2"]').value).toEqual([
    'no',
    'off',
    10,
    '2026-01-01',
    'False',
    true,
    '1',
    2,
  ]);
});

test('a text with no value is null, and a closing --- is no second document', () => {
  expect(['', '# A comment.\n', '---\n', '1\n---\n'].map((text) => parse(text).value)).toEqual([null, null, null, 1]);
});

test('__proto__ is a key like any other', () => {
  expect(Object.keys(parse('__proto__: {a: 1}').value)).toEqual(['__proto__']);
});

test('an alias gives the latest anchor of its name', () => {
  expect(parse('[&a {b: 1}, *a, &a 2, *a]').value).toEqual([{ b: 1 }, { b: 1 }, 2, 2]);
});

test('the size of a file is counted in bytes', () => {
  const limits = { max_file_mb: 0.001 };
  expect(refusal('e'.repeat(1000), limits)).toEqual([]);
  expect(refusal('é'.repeat(1000), limits)).toEqual([expect.stringMatching(/^PARSE-001 .*max_file_mb/)]);
});

test.each(['x', '[]', '""'])('aliases that multiply %s are refused without being written out', (seed) => {
  const levels = Array.from({ length: 40 }, (_, n) => `- &a${n + 1} [${`*a${n}, `.repeat(9)}]`);
  expect(refusal([`- &a0 ${seed}`, ...levels].join('\n'))).toEqual([
    expect.stringMatching(/^PARSE-001 .*aliases.*max_file_mb/),
  ]);
});

test('deep nesting is refused, whether written or reached through aliases', () => {
  const chain = ['- &a0 x', ...Array.from({ length: 200 }, (_, n) => `- &a${n + 1} [*a${n}]`)].join('\n');
  for (const text of ['['.repeat(100_000), `${'- '.repeat(100_000)}x`, chain]) {
    expect(refusal(text)).toEqual(['PARSE-001 Values are nested more than 100 deep.']);
  }
});

test.each([
  ['a:\n\tb: 1', 'spaces'],
  ['a\0:\0', 'UTF-8'],
  ['a: "b', 'quote'],
  ['a: b: c', 'Quote any text'],
])('%j gets a hint that fits', (text, words) => {
  expect(parse(text).diagnostics).toMatchObject([{ code: 'PARSE-001', hint: expect.stringContaining(words) }]);
});
