import { expect, test } from 'vitest';
import { describeFaults, validate } from './validate.ts';

const tagged = (kind, size) => ({ type: 'object', properties: { kind: { const: kind }, size }, required: ['size'] });
const shapes = [tagged('a', { type: 'string' }), tagged('b', { type: 'integer' })];

test.each([
  [{ type: 'integer', minimum: 1 }, 0, 'the value must be integer (>= 1), not 0.'],
  [{ type: 'string', enum: ['a', 'b'] }, 1, 'the value must be "a" | "b", not 1.'],
  [
    { items: { properties: { 'é/~ %': { type: 'boolean' } } } },
    [{}, { 'é/~ %': 'False' }],
    '/1/é~1~0 % must be boolean, not "False".',
  ],
  [{ required: ['constructor'] }, {}, '/constructor is required, but missing.'],
  [
    { properties: { a: { type: 'null' } }, additionalProperties: false },
    { a: 1, b: 2 },
    '/a must be null, not 1; /b is not allowed.',
  ],
  [{ anyOf: [{ type: 'null' }, { items: { type: 'string' } }] }, ['a', 2], '/1 must be string, not 2.'],
  [{ anyOf: [{ type: 'null' }, { type: 'string' }] }, 2, 'the value must be null | string, not 2.'],
  [
    { items: { oneOf: shapes } },
    [
      { kind: 'b', size: 'x' },
      { kind: 'a', size: 1 },
    ],
    '/0/size must be integer, not "x"; /1/size must be string, not 1.',
  ],
  [{ items: { $ref: '#/$defs/N' }, $defs: { N: { type: 'number' } } }, [null], '/0 must be number, not null.'],
  [{ $schema: 'http://json-schema.org/draft-07/schema#', prefixItems: [false] }, [1], '/0 is not allowed.'],
])('%j names the innermost fault of %j', (schema, value, text) => {
  expect(describeFaults(validate(schema, value))).toBe(text);
});

test('a frozen schema is not written to', () => {
  expect(validate(Object.freeze({ type: 'string' }), 'a')).toEqual([]);
});

test('a value with very many faults gives the first of them', () => {
  const faults = validate({ properties: { list: { items: { type: 'string' } } } }, { list: Array(100_000).fill(0) });
  expect(faults[0].path).toBe('/list/0');
  expect(faults.length).toBeLessThanOrEqual(100);
});

test('what cannot be validated is a fault, and not a crash', () => {
  const deep = JSON.parse(`${'['.repeat(20_000)}${']'.repeat(20_000)}`);
  expect(validate({ items: { $ref: '#' } }, deep)[0].message).toMatch(/nested too deeply/);
  expect(validate({ $ref: '#/nowhere' }, 1)[0].message).toMatch(/cannot be validated/);
});
