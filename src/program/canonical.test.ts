import canonicalize from 'canonicalize';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { canonicalJson } from './canonical.ts';

test('any JSON has the text that the reference implementation gives it', () => {
  const wide = fc.dictionary(fc.string({ unit: 'binary' }), fc.jsonValue({ maxDepth: 1 }), { minKeys: 17 });
  const property = fc.property(fc.oneof(fc.jsonValue({ stringUnit: 'binary' }), wide), (value) => {
    expect(canonicalJson(value)).toBe(canonicalize(value));
  });
  fc.assert(property, { seed: 3, numRuns: 300 });
});

test('so have keys that look like numbers, and values that JSON lacks', () => {
  const value = { 10: [undefined, -0], 9: new Date(0), b: undefined, toJSON: 1, ...JSON.parse('{"__proto__": 1e21}') };
  expect(canonicalJson(value)).toBe(canonicalize(value));
  expect(() => canonicalJson([NaN])).toThrow('NaN');
});
