import type { Schema } from '../schema/json.ts';
import { JSON_TYPES } from '../schema/keywords.ts';
import { describeType, typesOf } from '../schema/shape.ts';
import { toSchema } from '../schema/types.ts';
import { json, mapOf } from './collections.ts';
import { nearest } from './diagnostics.ts';
import { mismatch, type Read, type Reading, refine, refuse } from './reader.ts';
import { record } from './record.ts';
import { name } from './scalars.ts';
import { isNull, type Node } from './tree.ts';

export const type: Read<Schema> = (node, label, reading) => {
  if (isNull(node) || node.kind === 'list') {
    return mismatch(
      reading,
      node,
      label,
      'a type',
      'Write a name such as string, "string[]" for a list, or a JSON Schema.',
    );
  }
  const before = reading.refusals;
  const written = json(node, label, reading);
  if (written === undefined || reading.refusals > before) return undefined;
  const result = reading.expanded.get(written) ?? toSchema(written, reading.types, nearest);
  if (typeof written === 'string') reading.expanded.set(written, result);
  return 'schema' in result ? result.schema : refuse(reading, node.at, result.problem, result.hint);
};
type.shape = () => ({ type: ['string', 'object', 'boolean'] });

const typeName = refine(name, (chosen, node, _label, reading) =>
  chosen === 'any' || JSON_TYPES.includes(chosen)
    ? refuse(reading, node.at, `"${chosen}" is a built-in type.`, 'Choose another name.')
    : chosen,
);

export const definitions = mapOf(
  refine(type, (_, node, label, reading) => json(node, label, reading)),
  typeName,
);

/**
 * Puts the file's `types` in force. Each is tried with the others taken as `any`, and one that is refused stays `any`,
 * so a fault is reported where it stands and not at every use.
 */
export function declareTypes(node: Node, reading: Reading): void {
  const names = node.kind === 'mapping' ? node.entries.map(({ key }) => key) : [];
  reading.types = Object.fromEntries(names.map((one) => [one, {}]));
  reading.types = { ...reading.types, ...definitions(node, '"types"', reading) };
  reading.expanded.clear();
}

const objectType = refine(type, (schema, node, label, reading) => {
  if (typesOf(schema).includes('object')) return schema;
  const hint = 'Write {type: object, properties: {NAME: …}}.';
  return refuse(reading, node.at, `${label} has to be the type of an object, but is ${describeType(schema)}.`, hint);
});

const UNDER_SCHEMA = { means: 'schema', hint: 'The JSON Schema goes under "schema".' } as const;

/** A workflow's `input` or `output`. */
export const statedSchema: Read<Schema> = refine(
  record({ schema: objectType }, { needs: ['schema'], mistaken: { type: UNDER_SCHEMA, properties: UNDER_SCHEMA } }),
  ({ schema }) => schema,
);
