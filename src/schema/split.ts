import {
  type Case,
  casesOf,
  isUntyped,
  itemOf,
  namedKeys,
  prefixLength,
  propertyOf,
  requiredKeys,
  type Type,
} from './cases.ts';
import { isEmptyCase, rangeOf, valuesOf } from './extent.ts';
import type { JsonObject } from './json.ts';

const COUNTED: Partial<Record<Case['kind'], string>> = { string: 'Length', array: 'Items', object: 'Properties' };

function narrowed(one: Case, node: JsonObject): Case {
  return { ...one, parts: [...one.parts, { node, root: node }] };
}

/** Each pair of conditions cuts a case in two, at an end of the target's range. */
function rangeCuts(from: Case, target: Case): JsonObject[][] {
  const { low, high, lowOpen, highOpen } = rangeOf(target);
  const counted = COUNTED[from.kind];
  const after = (end: number): JsonObject[] =>
    counted
      ? [{ [`max${counted}`]: end }, { [`min${counted}`]: end + 1 }]
      : [{ maximum: end }, { exclusiveMinimum: end }];
  const before = (end: number): JsonObject[] =>
    counted ? after(end - 1) : [{ exclusiveMaximum: end }, { minimum: end }];
  return [
    ...(Number.isFinite(low) ? [lowOpen ? after(low) : before(low)] : []),
    ...(Number.isFinite(high) ? [highOpen ? before(high) : after(high)] : []),
  ];
}

/** Conditions that tell a type's values apart: by value where it lists them, else by kind. */
function distinctions(type: Type): JsonObject[] {
  const cases = casesOf(type);
  if (cases.some(isUntyped)) return [];
  const conditions = cases.flatMap((one): JsonObject[] => {
    const kind = one.kind === 'integer' || one.kind === 'fraction' ? 'number' : one.kind;
    return valuesOf(one)?.map((value) => ({ const: value })) ?? [{ type: kind }];
  });
  const kinds = conditions.map(({ type: kind }) => kind);
  const isCovered = ({ const: value }: JsonObject): boolean => value !== undefined && kinds.includes(typeof value);
  return [...new Map(conditions.filter((one) => !isCovered(one)).map((one) => [JSON.stringify(one), one])).values()];
}

function* cutsOf(from: Case, targets: Case[]): Generator<JsonObject[]> {
  const keys = from.kind === 'object' ? new Set(targets.flatMap(namedKeys)) : [];
  for (const key of keys) {
    const isRequired = requiredKeys(from).includes(key);
    if (isRequired) yield distinctions(propertyOf(from, key)).map((one) => ({ properties: { [key]: one } }));
    else yield [{ required: [key] }, { properties: { [key]: false } }];
  }
  for (const target of targets) yield* rangeCuts(from, target);
  const positions =
    from.kind === 'array' ? Math.min(rangeOf(from).low, Math.max(...[from, ...targets].map(prefixLength))) : 0;
  for (let index = 0; index < positions; index++) {
    yield distinctions(itemOf(from, index)).map((one) => ({ prefixItems: [...Array<boolean>(index).fill(true), one] }));
  }
}

/** Smaller cases that together are `from`, for when it fits no branch of a union but each piece may fit one. */
export function split(from: Case, targets: Case[]): Case[] | undefined {
  for (const cut of cutsOf(from, targets)) {
    const pieces = cut.map((condition) => narrowed(from, condition)).filter((piece) => !isEmptyCase(piece));
    if (pieces.length > 1) return pieces;
  }
  return undefined;
}
