import { Validator } from '@cfworker/json-schema';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isPlainlyValid } from './plain.ts';

const key = fc.constantFrom('a', 'b', 'c');
const type = fc.constantFrom('object', 'array', 'string', 'integer', 'number', 'boolean', 'null');
const { schema, value } = fc.letrec((tie) => ({
  schema: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom({}, false, { minimum: 1 }),
    fc
      .array(
        fc.oneof(
          fc.record({ type: fc.oneof(type, fc.uniqueArray(type, { minLength: 1 })) }),
          fc.record({ items: tie('schema') }),
          fc.record({ required: fc.uniqueArray(key) }),
          fc.record({ properties: fc.dictionary(key, tie('schema')) }),
          fc.record({ additionalProperties: tie('schema') }),
        ),
        { minLength: 1, maxLength: 3 },
      )
      .map((keywords) => Object.assign({}, ...keywords)),
  ),
  value: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom(null, true, 0, 1.5, 'text'),
    fc.array(tie('value'), { maxLength: 2 }),
    fc.dictionary(key, tie('value')),
  ),
}));

test('what is plainly valid is valid to the library too', () => {
  const pairs = JSON.parse(JSON.stringify(fc.sample(fc.tuple(schema, value), { seed: 3, numRuns: 5000 })));
  const plain = pairs.filter(([rules, given]) => Object.keys(rules).length > 0 && isPlainlyValid(rules, given));
  expect(plain.length).toBeGreaterThan(100);
  expect(plain.filter(([rules, given]) => !new Validator(rules, { draft: '2020-12' }).validate(given).valid)).toEqual(
    [],
  );
});

test('the inputs of an ordinary workflow need no library', () => {
  const properties = {
    name: { type: 'string', description: 'Who' },
    sizes: { type: 'array', items: { type: 'integer' } },
  };
  const inputs = { type: 'object', properties, required: ['name'], additionalProperties: false };
  expect(isPlainlyValid(inputs, { name: 'x', sizes: [1, 2] })).toBe(true);
  expect(isPlainlyValid(inputs, { name: 'x', sizes: [1.5] })).toBe(false);
});
