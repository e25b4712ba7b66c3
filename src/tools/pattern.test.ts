import fc from 'fast-check';
import { expect, test } from 'vitest';
import { patternOf } from './pattern.ts';

test.each([
  [String.raw`function\s+to\w*\(`, 'function'],
  [String.raw`colou?r|(a|b)c\.d{2}`, String.raw`colo|c\.`],
  ['a|[bc]', 'a|'],
])('the clue of %s is %s', (pattern, clue) => {
  expect(patternOf({ pattern }).clue.source).toBe(clue);
});

test('a pattern finds the lines that the plain expression does, and each has the clue', () => {
  const pieces = String.raw`a b a b 1 . \. * + ? {0} {1,2} { } | ( ) (?! (?: [ ] [a|] \] \b \w \x61 \141 \\ ^ $`;
  const source = fc.string({ unit: fc.constantFrom(...pieces.split(' ')), minLength: 1, maxLength: 6 });
  const line = fc.string({ unit: fc.constantFrom(...'aabb1.|]{\\'.split('')), maxLength: 5 });
  fc.assert(
    fc.property(source, fc.array(line, { minLength: 10 }), (pattern, lines) => {
      let plain: RegExp;
      try {
        plain = new RegExp(pattern);
      } catch {
        return fc.pre(false);
      }
      const { expression, clue } = patternOf({ pattern });
      return lines.every((text) => plain.test(text) === (clue.test(text) && expression.test(text)));
    }),
    { seed: 6, numRuns: 3000 },
  );
});
