import type { BindingSyntax, InputSyntax } from '../../language/syntax.ts';
import type { Input } from '../../program/program.ts';
import { assignable } from '../../schema/assignable.ts';
import type { Schema } from '../../schema/json.ts';
import { fieldOf, nullable, objectOf, typesOf, unionOf } from '../../schema/shape.ts';
import type { Body } from '../body.ts';
import { BLANK, SET } from '../flow/exits.ts';
import type { Flow, Query } from '../flow/flow.ts';
import { type Meaning, mayBeLeftOut, meaningOf, sourceType } from '../references.ts';
import { bounded, possibleType } from '../types.ts';
import type { Node } from '../unit.ts';

export function plainInput({ at: _at, ...input }: InputSyntax): Input {
  return input;
}

export function inputSchemaOf(inputs: Input[]): Schema {
  const properties = inputs.map(({ name, schema, description, default: fallback }) => {
    const notes = { ...(description && { description }), ...(fallback !== undefined && { default: fallback }) };
    return [name, { ...schema, ...notes }] as const;
  });
  const required = inputs.filter((input) => input.required).map(({ name }) => name);
  return objectOf(Object.fromEntries(properties), required);
}

/** Whether the value has every field that the reference goes through. */
function isWhole(meaning: Meaning): boolean {
  const { root, fields } = meaning;
  if (fields.length > 0 && mayBeLeftOut(meaning)) return false;
  let schema = root;
  return fields.every((field) => {
    const holder = schema;
    schema = fieldOf(holder, field) ?? {};
    return assignable(holder, { type: 'object', required: [field] });
  });
}

/** Whether one of these has a value on every path to `at`. */
export function isAlwaysSet(
  flow: Flow,
  meanings: Meaning[],
  { at, strictly }: Pick<Query, 'at' | 'strictly'>,
): boolean {
  if (meanings.some(({ step }) => !step)) return true;
  const steps = meanings.map(({ step }) => step as Node);
  return flow.always({ at, strictly, steps, leaves: meanings.some(({ fields }) => fields.length > 0) ? SET : BLANK });
}

/** Outputs are validated against this type, so it has to allow for every path. */
function outputType(body: Body, flow: Flow, { source }: BindingSyntax): Schema {
  if (source.kind !== 'ref') return sourceType(body, undefined, source);
  const meanings = source.refs.map((reference) => meaningOf(body, {}, reference)).filter((one) => 'schema' in one);
  if (meanings.length < source.refs.length) return {};
  const types = meanings.map((meaning) => {
    const steps = meaning.step && [meaning.step];
    return steps && flow.always({ steps, leaves: SET, strictly: true }) ? meaning.schema : possibleType(meaning);
  });
  const isSet = isAlwaysSet(flow, meanings.filter(isWhole), { strictly: true });
  return isSet ? unionOf(types) : nullable(unionOf(types));
}

/** A bare constant says nothing of its kind to a reader of the schema, such as a model or a code generator. */
function withKind(schema: Schema): Schema {
  return schema.const === undefined ? schema : { type: typesOf(schema)[0] as string, ...schema };
}

export function derivedOutputs(body: Body, flow: Flow): Schema {
  const fields = body.syntax.outputs.map(
    (output) => [output.name, bounded(withKind(outputType(body, flow, output)))] as const,
  );
  return objectOf(Object.fromEntries(fields));
}

/** The stated type, where there is one. An implementation is held to its contract's, unless its own is narrower. */
export function statedOutputs({ syntax, base }: Body): Schema | undefined {
  const [own, inherited] = [syntax.outputSchema, base?.syntax?.outputSchema];
  return own && (!inherited || assignable(own, inherited)) ? own : inherited;
}
