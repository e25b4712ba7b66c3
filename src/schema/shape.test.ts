import { expect, test } from 'vitest';
import { parseAs } from './parse.ts';
import {
  arrayOf,
  describeType,
  fieldOf,
  isStringType,
  itemsOf,
  nullable,
  objectOf,
  typesOf,
  unionOf,
} from './shape.ts';
import { validate } from './validate.ts';

const [string, integer, boolean] = ['string', 'integer', 'boolean'].map((type) => ({ type }));
const tree = (name) => ({ type: 'object', properties: { name, kids: { type: 'array', items: { $ref: '#' } } } });

test('the types of a schema', () => {
  expect(typesOf({ enum: [1, 'a'] })).toEqual(['string', 'integer']);
  expect(typesOf({ allOf: [{ type: 'number' }, { type: ['integer', 'null'] }] })).toEqual(['integer']);
  expect(typesOf(unionOf([integer, { type: 'number' }]))).toEqual(['number']);
  expect([{ enum: ['a'] }, nullable(string), {}, integer].map(isStringType)).toEqual([true, true, false, false]);
});

test('a field is one that the type lists, or any of an object that lists none', () => {
  const listing = { type: 'object', properties: { items: integer } };
  expect(fieldOf(nullable(listing), 'items')).toEqual(integer);
  expect(fieldOf(listing, 'constructor')).toBeUndefined();
  expect(fieldOf({ ...listing, additionalProperties: string }, 'other')).toEqual(string);
  expect([{}, { type: 'object' }, string].map((schema) => fieldOf(schema, 'a'))).toEqual([{}, {}, undefined]);
  expect(fieldOf({ const: { a: [1] } }, 'a')).toEqual({ const: [1] });
  expect(fieldOf({ type: 'array', prefixItems: [string, integer] }, '1')).toEqual(integer);
});

test('the items of a list', () => {
  expect([arrayOf(string), {}, string].map(itemsOf)).toEqual([string, {}, undefined]);
  expect(itemsOf({ type: 'array', prefixItems: [string, integer], items: false })).toEqual({
    anyOf: [string, integer],
  });
});

test('recursive types stay apart when they are put together, and whole when they are taken out', () => {
  const both = objectOf({ words: tree(string), numbers: arrayOf(tree(integer)) });
  const numbers = { kids: [{ kids: [{ name: 1 }] }] };
  expect(validate(both, { words: numbers, numbers: [numbers] })).toMatchObject([{ path: '/words/kids/0/kids/0/name' }]);
  expect(validate(itemsOf(fieldOf(both, 'numbers')), numbers)).toEqual([]);
  expect(validate(fieldOf(fieldOf(both, 'words'), 'kids'), [numbers])).toHaveLength(1);
});

test('a type is described on one line', () => {
  const schema = objectOf({ score: { ...integer, minimum: 0 }, tags: arrayOf(nullable(string)) }, ['score']);
  expect(describeType(arrayOf(schema))).toBe('{score: integer (>= 0), tags?: (string | null)[]}[]');
});

test.each([
  ['007', string, '007'],
  ['"a"', string, '"a"'],
  ['007', integer, 7],
  ['', integer, ''],
  ['1e999', { type: 'number' }, '1e999'],
  ['False', boolean, false],
  ['yes', boolean, true],
  ['maybe', boolean, 'maybe'],
  ['{"a": 1}', { type: 'object' }, { a: 1 }],
  ['[1]', {}, [1]],
  ['plain words', {}, 'plain words'],
  ['12', nullable(string), '12'],
  ['null', nullable(integer), null],
  ['2', { enum: [1, '2'] }, '2'],
])('the text %j as %j', (text, schema, value) => {
  expect(parseAs(schema, text)).toEqual(value);
});

test('a property named __proto__ stays a property when its type is copied', () => {
  const properties = JSON.parse('{"__proto__": {"type": "string"}}');
  expect(JSON.stringify(objectOf(properties).properties)).toBe(JSON.stringify(properties));
});
