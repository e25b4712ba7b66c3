import { type FileKind, jsonSchemaOf } from '../language/json-schemas.ts';
import { isObject, type Json, own, type Schema } from '../schema/json.ts';

const schemas = new Map<FileKind, Schema>();

function alternatives(root: Schema, shape: Json | undefined): Schema[] {
  if (!isObject(shape)) return [];
  if (shape.$ref) return alternatives(root, (root.definitions as Schema).step);
  return Array.isArray(shape.anyOf) ? shape.anyOf.flatMap((one) => alternatives(root, one)) : [shape];
}

/** Each shape that a value may have beneath these keys, of which `-` is an entry of a list. */
export function shapesAt(kind: FileKind, keys: string[]): Schema[] {
  const root = schemas.get(kind) ?? jsonSchemaOf(kind);
  schemas.set(kind, root);
  const inner = (shape: Schema, key: string): Json | undefined =>
    key === '-' ? shape.items : (own(propertiesOf(shape), key) ?? shape.additionalProperties);
  return keys.reduce((shapes, key) => shapes.flatMap((shape) => alternatives(root, inner(shape, key))), [root]);
}

export function propertiesOf(schema: Schema | undefined): Record<string, Schema> {
  return isObject(schema?.properties) ? (schema.properties as Record<string, Schema>) : {};
}

export function descriptionOf(schema: Schema | undefined): string | undefined {
  return typeof schema?.description === 'string' ? schema.description : undefined;
}
