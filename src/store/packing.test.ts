import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pack, unpack } from './packing.ts';

function packed(value) {
  const kept = [];
  const text = pack(JSON.stringify(value), (json) =>
    String(kept.includes(json) ? kept.indexOf(json) : kept.push(json) - 1),
  );
  return { text, kept, unpacked: unpack(text, (index) => kept[index]) };
}

test('any JSON comes back as the same text', () => {
  const awkward = fc.string({ unit: fc.constantFrom(...'"\\[]{},:a\u0001é'.split('')), maxLength: 8 });
  const text = fc.tuple(awkward, fc.constantFrom(1, 300)).map(([some, times]) => some.repeat(times));
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 4 }, text, fc.jsonValue(), fc.array(tie('value')), fc.dictionary(text, tie('value'))),
  }));
  const roundTrip = fc.property(value, (any) => packed(any).unpacked === JSON.stringify(any));
  fc.assert(roundTrip, { seed: 7, numRuns: 300 });
});

test('a value is kept once wherever it stands, and small ones stay in place', () => {
  const list = Array.from({ length: 500 }, (_, index) => index);
  const { text, kept } = packed({ small: 'here', first: list, deeper: { again: [list] } });
  expect(kept).toEqual([JSON.stringify(list)]);
  expect(text).toContain('"small":"here"');
});

test('megabytes of escapes are one value', () => {
  const value = { output: '\\"\n'.repeat(1_000_000) };
  const { kept, unpacked } = packed(value);
  expect([kept.length, unpacked === JSON.stringify(value)]).toEqual([1, true]);
});
