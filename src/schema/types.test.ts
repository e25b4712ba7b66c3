import { expect, test } from 'vitest';
import { toSchema } from './types.ts';
import { validate } from './validate.ts';

const Verdict = { type: 'object', properties: { score: { type: 'integer' } }, required: ['score'] };

test.each([
  ['any', {}],
  ['integer[][]', { type: 'array', items: { type: 'array', items: { type: 'integer' } } }],
  ['Verdict', Verdict],
  ['Verdict[]', { type: 'array', items: Verdict }],
  [
    { type: 'Verdict', description: 'd' },
    { ...Verdict, description: 'd' },
  ],
  [{ properties: { v: 'Verdict', type: 'string' } }, { properties: { v: Verdict, type: { type: 'string' } } }],
  [{ items: { $ref: '#/types/Verdict' } }, { items: Verdict }],
  [{ items: { $ref: '#/$defs/N' }, $defs: { N: 'number' }, 'x-note': 1 }, { items: { type: 'number' } }],
  [{ const: { $ref: 'Verdict', type: 'x' } }, { const: { $ref: 'Verdict', type: 'x' } }],
])('%j is written out', (type, schema) => {
  expect(toSchema(type, { Verdict })).toEqual({ schema });
});

test.each([
  ['Tree[]', { Tree: { type: 'object', properties: { name: 'string', kids: 'Tree[]' } } }],
  ['Tree[]', { Tree: { type: 'object', properties: { name: 'string', kids: { items: { $ref: '#' } } } } }],
  ['Forest', { Forest: 'Tree[]', Tree: { properties: { name: 'string', kids: 'Forest' } } }],
])('a recursive type stands alone: %s of %j', (type, types) => {
  const { schema } = toSchema(type, types);
  expect(validate(schema, [{ kids: [{ kids: [{ name: 'a' }] }] }])).toEqual([]);
  expect(validate(schema, [{ kids: [{ kids: [{ name: 1 }] }] }])).toMatchObject([{ path: '/0/kids/0/kids/0/name' }]);
});

test.each([
  ['constructor', /Unknown type/],
  [{ score: 'integer' }, /Unknown schema keyword "score"/],
  [{ type: 'string', required: true }, /required/],
  [{ type: ['string', null] }, /type/],
  [{ pattern: '(' }, /pattern/],
  [{ $ref: 'https://example.com/s.json' }, /points to nothing/],
  [{ anyOf: [{ $ref: '#' }, 'string'] }, /as itself/],
  ['Loop', /as itself/],
  ['T30', /more than/],
  [7, /not a type/],
])('%j is refused', (type, problem) => {
  const doubling = Array.from({ length: 30 }, (_, n) => [`T${n + 1}`, { prefixItems: [`T${n}`, `T${n}`] }]);
  const types = { Loop: 'Loop', T0: 'string', ...Object.fromEntries(doubling) };
  expect(toSchema(type, types)).toEqual({ problem: expect.stringMatching(problem), hint: expect.any(String) });
});
