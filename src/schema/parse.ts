import type { Json, Schema } from './json.ts';
import { typesOf } from './shape.ts';
import { validate } from './validate.ts';

/** `1e999` is valid JSON, but no number. */
function finite(_key: string, value: Json): Json {
  if (typeof value === 'number' && !Number.isFinite(value)) throw new RangeError('Not a finite number');
  return value;
}

function asJson(text: string): Json[] {
  try {
    return [JSON.parse(text, finite) as Json];
  } catch {
    return [];
  }
}

function readingsOf(text: string, types: string[]): Json[] {
  const word = text.trim().toLowerCase();
  const readings = asJson(text).filter((value) => typeof value !== 'string' || types.length > 2);
  if (types.includes('string')) return [...readings, text];
  if (types.includes('boolean') && /^(true|yes|false|no)$/.test(word)) return [word === 'true' || word === 'yes'];
  return /^[+-]?(\d+\.?\d*|\.\d+)$/.test(word) ? [Number(word), text] : [...readings, text];
}

/**
 * The value that a person means by a text, given its type: `007` is 7 for an integer, and stays `"007"` for a string.
 * Where no reading is valid it gives the likeliest one, for validation to explain.
 */
export function parseAs(schema: Schema, text: string): Json {
  const types = typesOf(schema);
  if (types.length === 1 && types[0] === 'string') return text;
  const readings = readingsOf(text, types);
  const valid = readings.findIndex((value) => validate(schema, value).length === 0);
  return readings[Math.max(valid, 0)] as Json;
}
