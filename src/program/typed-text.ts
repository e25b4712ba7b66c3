import type { Json, Schema } from '../schema/json.ts';
import { inexactNumber, parseAs } from '../schema/parse.ts';
import { HeddleError } from './errors.ts';

/** `value` is what `text` was parsed to. A rounded id would name something else. */
export function exactly(value: Json, text: string): Json {
  const inexact = typeof value !== 'string' && inexactNumber(text);
  if (inexact) throw new HeddleError('RUN-011', `${inexact}. Such a value needs the type string.`);
  return value;
}

/** The value of what a person typed: in a flag, a form, a prompt or a comment. */
export function typedValue(schema: Schema, text: string): Json {
  return exactly(parseAs(schema, text), text);
}
