import { HeddleError } from '../program/errors.ts';
import type { Workflow } from '../program/program.ts';
import { requireValid } from '../program/valid.ts';
import { type Json, type JsonObject, own, type Schema } from '../schema/json.ts';
import { validate } from '../schema/validate.ts';

/** A workflow's inputs, with its defaults, once they have proved valid. */
export function admitInputs(workflow: Workflow, given: JsonObject): JsonObject {
  const inputs = { ...given };
  for (const input of workflow.inputs) {
    if (own(inputs, input.name) === undefined && input.default !== undefined) inputs[input.name] = input.default;
  }
  requireValid(workflow.contract.inputs, inputs, `Invalid inputs for ${workflow.name}`);
  const empty = workflow.inputs.find(({ name, kind }) => kind === 'exec' && (inputs[name] as Json[])?.length === 0);
  if (empty) throw new HeddleError('RUN-002', `The input ${empty.name} of ${workflow.name} has to name a program.`);
  return inputs;
}

/**
 * A `null` for an argument that need not be given, and cannot be null, means that it is not given. An input that the
 * callee has no place for is there for the step's `when`, since the check lets no other through.
 */
export function lessLeftOut(args: JsonObject, schema: Schema): JsonObject {
  const required = Array.isArray(schema.required) ? schema.required : [];
  const isLeftOut = (name: string): boolean =>
    !required.includes(name) && validate(schema, { [name]: null }).some(({ path }) => path === `/${name}`);
  const isClosed = schema.additionalProperties === false && !schema.patternProperties;
  const hasPlace = (name: string): boolean => !isClosed || Object.hasOwn((schema.properties ?? {}) as JsonObject, name);
  return Object.fromEntries(
    Object.entries(args).filter(([name, value]) => hasPlace(name) && (value !== null || !isLeftOut(name))),
  );
}
