import { isObject, type Json, own } from './json.ts';

/** Extends a JSON Pointer by one key. */
export function below(pointer: string, key: string | number): string {
  return `${pointer}/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`;
}

/** The keys of a pointer that is written as a URI fragment, such as `#/a%20b/0`. */
export function keysOf(fragment: string): string[] {
  const keys = fragment.split('/').slice(1);
  return keys.map((key) => unescapeUri(key).replaceAll('~1', '/').replaceAll('~0', '~'));
}

function unescapeUri(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

export function childOf(value: Json | undefined, key: string): Json | undefined {
  if (Array.isArray(value)) return /^\d+$/.test(key) ? value[Number(key)] : undefined;
  return isObject(value) ? own(value, key) : undefined;
}

export function valueAt(value: Json, keys: string[]): Json | undefined {
  return keys.reduce<Json | undefined>(childOf, value);
}
