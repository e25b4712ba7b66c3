import { isObject, type Json, type JsonObject, type Schema } from './json.ts';
import { keysOf, valueAt } from './pointer.ts';

/** A part of a schema, with the whole that its `$ref`s point into. */
export interface Place {
  node: Json;
  root: Json;
}

export const HOLDS_ONE = [
  'items',
  'contains',
  'additionalProperties',
  'propertyNames',
  'unevaluatedItems',
  'unevaluatedProperties',
  'not',
  'if',
  'then',
  'else',
  'contentSchema',
];
export const HOLDS_LIST = ['prefixItems', 'allOf', 'anyOf', 'oneOf'];
export const HOLDS_NAMED = ['properties', 'patternProperties', 'dependentSchemas', '$defs', 'definitions'];

export function whole(schema: Json): Place {
  return { node: schema, root: schema };
}

export function mapValues<T, U>(record: Record<string, T>, change: (value: T, key: string) => U): Record<string, U> {
  // A copy has `__proto__` as a key of its own where the record does, so assigning to it is safe.
  const changed: Record<string, unknown> = { ...record };
  for (const key of Object.keys(record)) changed[key] = change(record[key] as T, key);
  return changed as Record<string, U>;
}

/** A copy in which each schema directly inside has been changed. Data, such as a `const`, is left alone. */
export function mapSubschemas(node: JsonObject, change: (inner: Json, keys: string[]) => Json): JsonObject {
  return mapValues(node, (value, keyword) => {
    const holdsList = HOLDS_LIST.includes(keyword) || keyword === 'items';
    if (holdsList && Array.isArray(value)) return value.map((inner, index) => change(inner, [keyword, `${index}`]));
    if (HOLDS_ONE.includes(keyword)) return change(value, [keyword]);
    if (!HOLDS_NAMED.includes(keyword) || !isObject(value)) return value;
    return mapValues(value, (inner, name) => change(inner, [keyword, name]));
  });
}

function anchored(node: Json, anchor: string): Json | undefined {
  if (!isObject(node)) return undefined;
  let found: Json | undefined = node.$anchor === anchor ? node : undefined;
  mapSubschemas(node, (inner) => (found ??= anchored(inner, anchor)) ?? null);
  return found;
}

export function targetOf(ref: Json | undefined, root: Json): Json | undefined {
  if (typeof ref !== 'string' || !ref.startsWith('#')) return undefined;
  return /^#(\/|$)/.test(ref) ? valueAt(root, keysOf(ref)) : anchored(root, ref.slice(1));
}

export function asSchema(node: Json): Schema {
  if (isObject(node)) return node;
  return node === false ? { not: {} } : {};
}

const NOT_FLAT = new Set([...HOLDS_ONE, ...HOLDS_LIST, ...HOLDS_NAMED, '$ref', '$schema', '$id', '$anchor']);

/** It holds no other schema, and means the same wherever it stands. */
export function isFlat(node: JsonObject): boolean {
  return !Object.keys(node).some((keyword) => NOT_FLAT.has(keyword));
}

/** Builds a schema that stands alone from parts of others. What they refer to moves into its own `$defs`. */
export function assemble(build: (take: (part: Place) => Json) => Json): Schema {
  const names = new Map<Json, string>();
  const definitions = new Map<string, Json>();
  const define = (target: Json, ref: string, root: Json): string => {
    const known = names.get(target);
    if (known) return known;
    const stem = (keysOf(ref).at(-1) ?? 'Root').replace(/\W|^_|^$/g, 'X');
    let name = stem;
    for (let count = 2; definitions.has(name); count++) name = `${stem}${count}`;
    names.set(target, name);
    definitions.set(name, true);
    definitions.set(name, take({ node: target, root }));
    return name;
  };
  const take = ({ node, root }: Place): Json => {
    if (!isObject(node)) return node;
    if (isFlat(node)) return { ...node };
    const { $defs: _defs, definitions: _older, $schema: _dialect, $id: _id, $anchor: _anchor, $ref, ...rest } = node;
    const copy = mapSubschemas(rest, (inner) => take({ node: inner, root }));
    if ($ref === undefined) return copy;
    const target = targetOf($ref, root);
    return target === undefined
      ? { $ref, ...copy }
      : { $ref: `#/$defs/${define(target, $ref as string, root)}`, ...copy };
  };
  const schema = asSchema(build(take));
  return definitions.size === 0 ? schema : { ...schema, $defs: Object.fromEntries(definitions) };
}
