import type { Json, Schema } from '../schema/json.ts';
import { describeFaults, validate } from '../schema/validate.ts';
import { HeddleError } from './errors.ts';

/** Throws `RUN-002`. `subject` starts the message. */
export function requireValid(schema: Schema | undefined, value: Json, subject: string): void {
  const details = schema ? validate(schema, value) : [];
  if (details.length > 0) throw new HeddleError('RUN-002', `${subject}: ${describeFaults(details)}`, { details });
}
