import { expect, test } from 'vitest';
import { describeType } from '../schema/shape.ts';
import { validate } from '../schema/validate.ts';
import { checkExpression, evaluate } from './cel.ts';

const integer = { type: 'integer' };
const types = {
  n: integer,
  x: { type: 'number' },
  none: { type: ['integer', 'null'] },
  loose: {},
  type: { type: 'string' },
  list: { type: 'array', items: { type: 'object', properties: { items: integer, constructor: { type: 'string' } } } },
  'not-a-name': integer,
};
const list = [{ items: 3, constructor: 'c' }, { items: 8 }];
const variables = { n: 7, x: 7, none: null, loose: 7, type: 'bug', list, 'not-a-name': 1 };

test.each([
  ['n / 2', 3, 'integer'],
  ['x / 2', 3.5, 'number'],
  ['loose / 2', 3.5, 'any'],
  ['n * 0.5 + x % 2', 4.5, 'number'],
  ['n == x && x != 1 && n != null && none == null && n in [7.0] && x in [7] && !(n in [7.5, "7"])', true, 'boolean'],
  ['n > 5 ? "big" : "small"', 'big', '"big" | "small"'],
  ['type + "!"', 'bug!', 'string'],
  ['list.map(one, one.items / 2)', [1, 4], 'integer[]'],
  ['list.filter(one, has(one.constructor)).size()', 1, 'integer'],
  ['list[1].items', 8, 'integer'],
  ['list[1].?constructor.orValue("none")', 'none', 'any'],
  ['{"n": n, "all": list}', { n: 7, all: list }, '{n: integer, all: {items?: integer, constructor?: string}[]}'],
  ['[]', [], 'nothing[] (items >= 0, items <= 0)'],
])('%s', (expression, value, type) => {
  expect(evaluate(expression, variables, types)).toEqual(value);
  const { schema } = checkExpression(expression, types);
  expect(describeType(schema)).toBe(type);
  expect(validate(schema, value)).toEqual([]);
});

test.each([
  ['n +', 'syntax'],
  ['{{ n }} > 1', 'syntax'],
  ['m > 1', 'name'],
  ['n + type', 'type'],
])('%s is refused by the check', (expression, fault) => {
  expect(checkExpression(expression, types)).toMatchObject({ fault });
});

test.each(['n / 0', 'x / 0', 'none + 1', 'list[1].constructor', '9007199254740993', 'b"bytes"'])(
  '%s has no value',
  (expression) => {
    expect(() => evaluate(expression, variables, types)).toThrow(expect.objectContaining({ code: 'RUN-002' }));
  },
);
