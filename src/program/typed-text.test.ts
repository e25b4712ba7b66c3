import { expect, test } from 'vitest';
import { typedValue } from './typed-text.ts';

test('a typed number is kept exactly, or refused', () => {
  expect(typedValue({ type: 'integer' }, '9007199254740991')).toBe(9007199254740991);
  expect(typedValue({ type: 'string' }, '9007199254740993')).toBe('9007199254740993');
  expect(() => typedValue({ type: 'integer' }, '9007199254740993')).toThrow('too large to keep exactly');
  expect(() => typedValue({ type: 'object' }, '{"id": 9007199254740993}')).toThrow('too large to keep exactly');
});
