import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assignable, fit } from './assignable.ts';
import { validate } from './validate.ts';

const [string, integer, number, boolean] = ['string', 'integer', 'number', 'boolean'].map((type) => ({ type }));
const open = (properties, required = Object.keys(properties)) => ({ type: 'object', properties, required });
const closed = (...shape) => ({ ...open(...shape), additionalProperties: false });
const list = (items, more) => ({ type: 'array', items, ...more });
const tuple = (...prefixItems) => list(false, { prefixItems, minItems: prefixItems.length });
const or = (...anyOf) => ({ anyOf });
const tree = (value) => open({ value, kids: list({ $ref: '#' }) });
const namedTree = (value) => ({ $ref: '#/$defs/T', $defs: { T: open({ value, kids: list({ $ref: '#/$defs/T' }) }) } });
const tagged = (kind, size) => open({ kind: { const: kind }, size });

test.each([
  [integer, number],
  [
    { ...integer, exclusiveMinimum: 0 },
    { ...number, minimum: 1 },
  ],
  [
    { ...integer, multipleOf: 4 },
    { ...number, multipleOf: 2 },
  ],
  [{ ...number, multipleOf: 1, minimum: 0 }, integer],
  [
    { ...string, minLength: 2, pattern: '^a' },
    { ...string, minLength: 1, pattern: '^a' },
  ],
  [{ enum: ['ab', 'ac'] }, { ...string, pattern: '^a' }],
  [{ ...integer, minimum: 1, maximum: 2 }, { enum: [1, 2, 3] }],
  [string, { type: ['string', 'null'] }],
  [boolean, or({ const: true }, { const: false }, string)],
  [{ ...number, minimum: -5 }, or({ ...number, maximum: 0.5 }, { ...number, exclusiveMinimum: 0.5 })],
  [closed({ a: integer }), open({ a: integer })],
  [closed({ a: integer }), closed({ a: number, b: string }, ['a'])],
  [closed({ a: integer }), { type: 'object', additionalProperties: number }],
  [{ allOf: [open({ a: integer }), open({ b: string })] }, open({ a: number, b: string })],
  [open({ kind: { enum: ['a', 'b'] }, size: integer }), or(tagged('a', number), tagged('b', integer))],
  [open({ a: or(string, integer) }), or(open({ a: string }), open({ a: number }))],
  [tagged('a', integer), { oneOf: [tagged('a', number), tagged('b', number)] }],
  [string, { oneOf: [string, integer] }],
  [tuple(integer, string), list(or(number, string), { maxItems: 2 })],
  [list(integer, { minItems: 2, maxItems: 2 }), tuple(number, number)],
  [list(string, { uniqueItems: true }), list(string)],
  [tree(integer), namedTree(number)],
  [false, string],
])('%j fits %j, and not the other way round', (from, to) => {
  expect([assignable(from, to), assignable(to, from)]).toEqual([true, false]);
});

test.each([
  [number, integer, '', 'number', 'integer'],
  [{ type: ['string', 'null'] }, string, '', 'string | null', 'string'],
  [string, { enum: ['a'] }, '', 'string', '"a"'],
  [integer, { ...integer, minimum: 1 }, '', 'integer', 'integer (>= 1)'],
  [list(open({ a: string })), list(open({ a: integer })), '/*/a', 'string', 'integer'],
  [open({ a: string }), open({ b: string }), '/b', 'missing', 'string'],
  [open({ a: string }, []), open({ a: string }), '/a', 'optional', 'string'],
  [open({ a: string }), closed({ a: string }), '/*', 'any', 'nothing'],
  [{ const: { a: [1, 'x'] } }, open({ a: list(integer) }), '/a/1', '"x"', 'integer'],
  [tagged('b', number), or(tagged('a', number), tagged('b', integer)), '/size', 'number', 'integer'],
  [tree(number), namedTree(integer), '/value', 'number', 'integer'],
])('%j does not fit %j at "%s"', (given, wanted, path, from, to) => {
  expect(fit(given, wanted)).toEqual({ verdict: 'no', path, from, to });
});

test.each([
  [{}, integer],
  [{}, { enum: ['a'] }],
  [{ type: 'object' }, closed({ a: string })],
  [list({}), list(string)],
  [open({ a: string }), open({ a: string, b: string }, ['a'])],
  [
    { ...string, pattern: '^a+$' },
    { ...string, pattern: '^a' },
  ],
  [
    { ...string, pattern: '^a$' },
    { ...string, maxLength: 1 },
  ],
  [integer, { oneOf: [integer, { ...number, minimum: 0 }] }],
  [string, { $ref: 'https://example.com/type' }],
  [{ const: { a: 1 } }, open({ a: { $ref: 'https://example.com/type' } })],
])('whether %j fits %j is left to validation', (from, to) => {
  expect(fit(from, to)).toEqual({ verdict: 'unknown' });
});

const SCALARS = [null, true, false, -1, 0, 0.5, 1, 1.5, 2, 3, 4, '', 'a', 'b', 'ab', 'abc'];
const some = (...values) => fc.constantFrom(...values);
const few = (item, minLength = 0) => fc.array(item, { minLength, maxLength: 2 });
const keyed = (value) => fc.record({ a: value, b: value }, { requiredKeys: [], noNullPrototype: true });
const maybe = (base, keywords) =>
  fc
    .tuple(fc.record(keywords), fc.subarray(Object.keys(keywords), { maxLength: 3 }))
    .map(([all, kept]) => ({ ...base, ...Object.fromEntries(kept.map((key) => [key, all[key]])) }));

const { schema } = fc.letrec((tie) => {
  const inner = fc.oneof({ arbitrary: tie('schema'), weight: 6 }, some(false, true, { $ref: '#' }));
  const [bound, size] = [some(0, 0.5, 1, 3), some(0, 1, 2)];
  const bounds = { minimum: bound, maximum: bound, exclusiveMinimum: bound, exclusiveMaximum: bound };
  const branches = few(tie('schema'), 1);
  return {
    schema: fc.oneof(
      { maxDepth: 3, depthSize: 'medium' },
      some({}, string, integer, number, boolean, { type: ['string', 'null'] }, { enum: ['a', 1] }, { const: [] }),
      some(integer, number).chain((base) => maybe(base, { ...bounds, multipleOf: some(0.5, 1, 2) })),
      maybe(string, { minLength: size, maxLength: size, pattern: some('^a', 'b$'), enum: few(some(...SCALARS), 1) }),
      maybe(
        { type: 'array' },
        {
          items: inner,
          prefixItems: few(inner, 1),
          minItems: size,
          maxItems: size,
          uniqueItems: some(true),
          contains: inner,
        },
      ),
      maybe(
        { type: 'object' },
        { properties: keyed(inner), required: fc.subarray(['a', 'b']), additionalProperties: inner },
      ),
      maybe(
        {},
        {
          properties: keyed(inner),
          patternProperties: fc.record({ '^[ac]': inner }),
          additionalProperties: inner,
          minProperties: size,
          maxProperties: size,
          propertyNames: some({ enum: ['a'] }),
        },
      ),
      fc.record({ anyOf: branches }),
      maybe({}, { oneOf: branches, allOf: branches, not: tie('schema'), if: tie('schema'), else: tie('schema') }),
    ),
  };
});

const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    some(...SCALARS),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(some('a', 'b', 'c'), tie('value'), { maxKeys: 3, noNullPrototype: true }),
  ),
}));

test('where it says yes, no value of the first type fails the second', () => {
  const values = [...SCALARS, ...fc.sample(value, { seed: 1, numRuns: 400 }).filter((one) => typeof one === 'object')];
  const types = fc.sample(schema, { seed: 2, numRuns: 60 }).map((one) => JSON.parse(JSON.stringify(one)));
  const accepted = types.map((type) => values.map((one) => validate(type, one).length === 0));
  let proved = 0;
  for (const [i, from] of types.entries()) {
    for (const [j, to] of types.entries()) {
      if (i === j || !assignable(from, to)) continue;
      const stray = values.findIndex((_, index) => accepted[i][index] && !accepted[j][index]);
      if (stray >= 0) expect.fail(JSON.stringify({ from, to, value: values[stray] }));
      if (accepted[i].includes(true) && accepted[j].includes(false)) proved++;
    }
  }
  expect(proved).toBeGreaterThan(50);
});
