import { expect, test } from 'vitest';
import { splitFrontMatter } from './front-matter.ts';

test.each([
  ['none', 'Body\n---\na: 1\n---\n', {}, 'Body\n---\na: 1\n---\n'],
  ['a mapping', '---\na: >-\n  b\n  c\n---\nBody\n---\n', { a: 'b c' }, 'Body\n---\n'],
  ['a Windows file', '\uFEFF---\r\na: é\r\n---\r\nBody\r\n', { a: 'é' }, 'Body\n'],
  ['an empty block', '---\n---\nBody', {}, 'Body'],
  ['no body', '---\na: 1\n---', { a: 1 }, ''],
  ['no closing line', '---\na: 1\n', {}, '---\na: 1\n'],
  [
    'a colon that YAML refuses',
    '---\ndescription: Use when: asked\n---\nBody',
    { description: 'Use when: asked' },
    'Body',
  ],
  ['prose between rules', '---\nBe brief.\n---\nBody', {}, '---\nBe brief.\n---\nBody'],
])('%s', (_, text, data, body) => {
  expect(splitFrontMatter(text)).toEqual({ data, body });
});
