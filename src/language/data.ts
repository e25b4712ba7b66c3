import type { Diagnostic } from '../program/errors.ts';
import type { Json } from '../schema/json.ts';
import { json } from './collections.ts';
import type { Text } from './diagnostics.ts';
import { type FileLimits, readSource } from './reader.ts';

/** Any YAML or JSON, as plain data. An empty text is `null`. With any diagnostic, there is no value. */
export function parseData(source: Text, limits?: FileLimits): { value?: Json; diagnostics: Diagnostic[] } {
  const { value, diagnostics } = readSource(source, json, 'Each value', limits);
  return diagnostics.length > 0 ? { diagnostics } : { value, diagnostics };
}
