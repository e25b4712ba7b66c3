import { expect, test } from 'vitest';
import { code, fenced, fitted, inert, LONGEST_COMMENT } from './markdown.ts';

const shown = (text) => inert(text).replaceAll('\u200b', '|');

test.each([
  ['@ann, _@org/team_ and (@bob)', '@|ann, _@|org/team_ and (@|bob)'],
  ['\\@ann &#64;ann &#x40;ann &commat;ann @&#97;nn', '\\@|ann &#64;|ann &#x40;|ann &commat;|ann @|&#97;nn'],
  ['`open @ann\n\n@bob`', '`open @|ann\n\n@|bob`'],
  ['<!-- unseen -->\n<b>@ann</b>', '<|!-- unseen -->\n<b>@|ann</b>'],
  ['\uFEFF`a`@ann', '\uFEFF`a`@|ann'],
])('%j notifies nobody', (text, expected) => {
  expect([shown(text), shown(inert(text))]).toEqual([expected, expected]);
});

test.each(['`@ann`', '```\n@ann <!--\n```', '    @ann', 'ann@example.com', 'See https://example.com/@scope/name'])(
  '%j stays as it is',
  (text) => {
    expect(inert(text)).toBe(text);
  },
);

test('no text breaks out of its code', () => {
  for (const text of ['a` @ann `b', '```\n@ann\n```', '\n\n@ann']) {
    for (const wrapped of [code(text), fenced(text)]) expect(inert(wrapped)).toBe(wrapped);
  }
});

test('a comment fits though making it inert makes it longer', () => {
  const body = fitted((cut) => cut(`head ${'@a '.repeat(25_000)}tail`));
  expect(body.length).toBeLessThanOrEqual(LONGEST_COMMENT);
  expect(body).toMatch(/^head [^]*left out[^]* tail$/);
  expect(body).not.toContain('@a');
});

test.each(['- ', '> a\n\n', 'a_ *', 'a\n=\n', '[a]('])('a comment full of %j is read through', (piece) => {
  expect(shown(`${piece.repeat(60_000 / piece.length)}x\n\n\`@ann\` @bob`)).toMatch(/`@\|?ann` @\|bob$/);
});
