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

/** Names the first number in a JSON text that is too large to be kept exactly, such as a 64-bit id. */
export function inexactNumber(json: string): string | undefined {
  if (!/\d{16}|e\+?\d{3}/i.test(json)) return undefined;
  const unquoted = json.replace(/\\./g, '').replace(/"[^"]*"/g, '');
  for (const [written] of unquoted.matchAll(/-?\d[\d.e+-]*/gi)) {
    const number = Number(written);
    const isRounded = /^-?\d+$/.test(written) && !Number.isSafeInteger(number) && String(number) !== written;
    if (isRounded || Math.abs(number) === Infinity) return `${written.slice(0, 40)} is too large to keep exactly`;
  }
  return undefined;
}
