import { Optional } from '@marcbachmann/cel-js';
import type { Json, Schema } from '../schema/json.ts';
import { fieldOf, itemsOf, typesOf } from '../schema/shape.ts';

type Convert = (value: Json) => unknown;

function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}

/** From JSON to CEL, where the type decides whether 3 is an int or a double. A type is looked into only once. */
export function converterFor(schema: Schema = {}): Convert {
  const isInteger = once(() => typesOf(schema).includes('integer'));
  const item = once(() => converterFor(itemsOf(schema)));
  const fields = new Map<string, Convert>();
  const field = (key: string): Convert => {
    const convert = fields.get(key) ?? converterFor(fieldOf(schema, key));
    fields.set(key, convert);
    return convert;
  };
  return (value) => {
    if (typeof value === 'number') return Number.isInteger(value) && isInteger() ? BigInt(value) : value;
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value))
      return value.map((inner, index) => (schema.prefixItems ? field(`${index}`) : item())(inner));
    return new Map(Object.entries(value).map(([key, inner]) => [key, field(key)(inner)]));
  };
}

export function toJson(value: unknown): Json {
  if (typeof value === 'bigint' || typeof value === 'number') {
    const number = Number(value);
    const isExact = typeof value === 'bigint' ? Number.isSafeInteger(number) : Number.isFinite(number);
    if (!isExact) throw new RangeError(`JSON cannot hold the number ${value}`);
    return number + 0;
  }
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
  if (Array.isArray(value)) return value.map(toJson);
  if (value instanceof Optional) return value.hasValue() ? toJson(value.value()) : null;
  if (value instanceof Date) return value.toISOString();
  const isPlain = typeof value === 'object' && [Object.prototype, null].includes(Object.getPrototypeOf(value));
  if (!isPlain && !(value instanceof Map))
    throw new TypeError('its value is not JSON; convert it with string() or int()');
  const entries: [unknown, unknown][] = value instanceof Map ? [...value] : Object.entries(value as object);
  return Object.fromEntries(entries.map(([key, inner]) => [String(key), toJson(inner)]));
}
