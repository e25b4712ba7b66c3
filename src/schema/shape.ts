import { isDeepStrictEqual } from 'node:util';
import {
  type Case,
  casesOf,
  isUntyped,
  itemOf,
  kindOf,
  listedValues,
  listOf,
  namedKeys,
  prefixLength,
  propertyOf,
  stated,
  type Type,
} from './cases.ts';
import { isObject, type Json, type Schema } from './json.ts';
import { JSON_TYPES } from './keywords.ts';
import { gathered } from './lists.ts';
import { remembered } from './memory.ts';
import { childOf } from './pointer.ts';
import { assemble, isFlat, mapValues, whole } from './refs.ts';

export { describeType } from './describe.ts';

/** Such as `{type: string}`, as most types are. */
function isBareType(schema: Schema): schema is { type: string } {
  return JSON_TYPES.includes(schema.type as string) && Object.keys(schema).length === 1;
}

/** The JSON Schema types that a value may have: all of them for `any`. `number` stands for `integer` too. */
export function typesOf(schema: Schema): string[] {
  if (isBareType(schema)) return [schema.type];
  const kinds = new Set(casesOf([whole(schema)]).map(({ kind }) => kind));
  if (kinds.has('fraction')) kinds.delete('integer');
  return [...kinds].map((kind) => (kind === 'fraction' ? 'number' : kind));
}

/** Its values are text, so they are written without quotes. */
export function isStringType(schema: Schema): boolean {
  const types = typesOf(schema).filter((type) => type !== 'null');
  return types.length === 1 && types[0] === 'string';
}

export function schemaOf(type: Type): Schema {
  const places = type.filter(({ node }) => node !== true);
  return assemble((take) => (places.length > 1 ? { allOf: places.map(take) } : (places.map(take)[0] ?? {})));
}

/** The type of exactly this value. */
export function schemaOfValue(value: Json): Schema {
  return { const: value };
}

/** An object with these properties and no others. */
export function objectOf(properties: Record<string, Schema>, required: string[] = Object.keys(properties)): Schema {
  return assemble((take) => ({
    type: 'object',
    properties: mapValues(properties, (schema) => take(whole(schema))),
    required,
    additionalProperties: false,
  }));
}

export function arrayOf(items: Schema): Schema {
  return assemble((take) => ({ type: 'array', items: take(whole(items)) }));
}

export function unionOf(schemas: Schema[]): Schema {
  if (schemas.length === 1 && isFlat(schemas[0] as Schema)) return schemas[0] as Schema;
  const isBareUnion = (schema: Schema): boolean => Object.keys(schema).join() === 'anyOf';
  const branches = gathered(schemas, (root) =>
    (isBareUnion(root) ? listOf(root.anyOf) : [root]).map((node) => ({ node, root })),
  );
  const distinct = branches.filter(
    ({ node }, index) => !branches.slice(0, index).some((seen) => isDeepStrictEqual(seen.node, node)),
  );
  if (distinct.some(({ node }) => isObject(node) && Object.keys(node).length === 0)) return {};
  return assemble((take) => (distinct.length > 1 ? { anyOf: distinct.map(take) } : (distinct.map(take)[0] ?? false)));
}

export function nullable(schema: Schema): Schema {
  return typesOf(schema).includes('null') ? schema : unionOf([schema, { type: 'null' }]);
}

/** What `inside` finds in each case of a schema. A case that lists its values gives `within` each of those. */
function partsOf(schema: Schema, inside: (one: Case) => Type[], within: (value: Json) => Json[]): Schema | undefined {
  const found = gathered(casesOf([whole(schema)]), (one) => {
    const values = listedValues(one)?.filter((value) => kindOf(value) === one.kind);
    if (values) return values.flatMap(within).map(schemaOfValue);
    return inside(one)
      .filter((type) => casesOf(type).length > 0)
      .map(schemaOf);
  });
  return found.length > 0 ? unionOf(found) : undefined;
}

function findField(schema: Schema, key: string): Schema | undefined {
  const inside = (one: Case): Type[] => {
    if (one.kind === 'array') return /^\d+$/.test(key) && !isUntyped(one) ? [itemOf(one, Number(key))] : [];
    if (one.kind !== 'object') return [];
    const type = propertyOf(one, key);
    const isOpen = stated(one, 'properties').length === 0 || stated(one, 'additionalProperties').length > 0;
    return isOpen || namedKeys(one).includes(key) || type.some(({ node }) => node !== true) ? [type] : [];
  };
  return partsOf(schema, inside, (value) => [childOf(value, key)].filter((child) => child !== undefined));
}

const fields = new WeakMap<Schema, Map<string, Schema | undefined>>();

/** The type of `value.key`, if there is such a field. An object that lists its properties has only those. */
export function fieldOf(schema: Schema, key: string): Schema | undefined {
  const known = remembered(fields, schema, () => new Map());
  return remembered(known, key, () => findField(schema, key));
}

/** The type of the items, if the value can be a list. */
export function itemsOf(schema: Schema): Schema | undefined {
  const inside = (one: Case): Type[] => {
    if (one.kind !== 'array') return [];
    const length = Math.min(prefixLength(one) + 1, ...(stated(one, 'maxItems') as number[]));
    return Array.from({ length }, (_, index) => itemOf(one, index));
  };
  return partsOf(schema, inside, listOf) ?? (typesOf(schema).includes('array') ? {} : undefined);
}
