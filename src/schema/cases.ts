import { isObject, type Json, type JsonObject, own } from './json.ts';
import { gathered } from './lists.ts';
import { type Place, targetOf } from './refs.ts';

/** The kinds do not overlap: a `fraction` is a number that is not an integer. */
const KINDS = ['string', 'integer', 'fraction', 'boolean', 'object', 'array', 'null'] as const;
export type Kind = (typeof KINDS)[number];

/** The values that are valid at each of the places. With no place, that is every value. */
export type Type = Place[];

interface Part extends Place {
  node: JsonObject;
}

/** One alternative of a type, with its unions and references resolved. */
interface Alternative {
  /** A value satisfies the plain keywords of each. */
  parts: Part[];
  /** It is valid for none of these. */
  excluded: Place[];
  /** Something was left out, so it may have fewer values than its parts say. */
  partial: boolean;
}

export interface Case extends Alternative {
  kind: Kind;
}

const MAX_ALTERNATIVES = 2000;
const EVERYTHING: Alternative = { parts: [], excluded: [], partial: false };
const UNRESOLVED: Alternative = { ...EVERYTHING, partial: true };

export function listOf(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

function product(left: Alternative[], right: Alternative[]): Alternative[] {
  if (left.length * right.length > MAX_ALTERNATIVES) return left.map((one) => ({ ...one, partial: true }));
  if (left.length === 1 && left[0] === EVERYTHING) return right;
  return gathered(left, (a) =>
    right.map((b) => ({
      parts: [...a.parts, ...b.parts],
      excluded: [...a.excluded, ...b.excluded],
      partial: a.partial || b.partial,
    })),
  );
}

function alternativesOf({ node, root }: Place, above: Json[]): Alternative[] {
  if (!isObject(node)) return node === false ? [] : [EVERYTHING];
  if (above.includes(node) || (node !== root && node.$id !== undefined)) return [UNRESOLVED];
  if (isObject(node.not) && Object.keys(node.not).length === 0) return [];
  const place = (inner: Json): Place => ({ node: inner, root });
  const of = (inner: Json | undefined): Alternative[] =>
    inner === undefined ? [UNRESOLVED] : alternativesOf(place(inner), [...above, node]);
  const onlyOne = (branch: Json, index: number, all: Json[]): Alternative[] =>
    product(of(branch), [{ ...EVERYTHING, excluded: all.toSpliced(index, 1).map(place) }]);
  const factors = listOf(node.allOf).map(of);
  if (node.$ref !== undefined) factors.push(of(targetOf(node.$ref, root)));
  if (node.anyOf) factors.push(gathered(listOf(node.anyOf), of));
  if (node.oneOf) factors.push(listOf(node.oneOf).flatMap(onlyOne));
  const excluded = node.not === undefined ? [] : [place(node.not)];
  const partial = 'if' in node || '$dynamicRef' in node;
  return factors.reduce(product, [{ parts: [{ node, root }], excluded, partial }]);
}

export function kindOf(value: Json): Kind {
  if (typeof value === 'number') return Number.isInteger(value) ? 'integer' : 'fraction';
  if (value === null) return 'null';
  return Array.isArray(value) ? 'array' : (typeof value as Kind);
}

/** The values that the parts state for a keyword. */
export function stated({ parts }: Alternative, keyword: string): Json[] {
  return parts.map(({ node }) => node[keyword]).filter((value) => value !== undefined);
}

/** The values that a `const` or an `enum` lists. Other keywords may rule some of them out. */
export function listedValues(alternative: Alternative): Json[] | undefined {
  const constants = stated(alternative, 'const');
  return constants.length > 0 ? constants.slice(0, 1) : stated(alternative, 'enum').map(listOf)[0];
}

function kindsOf(alternative: Alternative): Kind[] {
  const types = stated(alternative, 'type').map((type) => (Array.isArray(type) ? type : [type]));
  const values = types.length > 0 ? undefined : listedValues(alternative);
  if (values) return KINDS.filter((kind) => values.some((value) => kindOf(value) === kind));
  const isNumber = (kind: Kind): boolean => kind === 'integer' || kind === 'fraction';
  return KINDS.filter((kind) =>
    types.every((names) => names.includes(kind) || (isNumber(kind) && names.includes('number'))),
  );
}

/** A type as a union of cases, each of one kind of value. */
export function casesOf(type: Type): Case[] {
  const alternatives = type.map((place) => alternativesOf(place, [])).reduce(product, [EVERYTHING]);
  return gathered(alternatives, (alternative) => {
    const { parts, excluded, partial } = alternative;
    return kindsOf(alternative).map((kind) => ({ parts, excluded, partial, kind }));
  });
}

/** Nothing says what kind of value it is, as with `any`. */
export function isUntyped(one: Case): boolean {
  return stated(one, 'type').length === 0 && listedValues(one) === undefined;
}

export function requiredKeys(one: Case): string[] {
  return [...new Set(gathered(stated(one, 'required'), listOf) as string[])];
}

export function namedKeys(one: Case): string[] {
  const declared = gathered(stated(one, 'properties'), (properties) => Object.keys(properties ?? {}));
  return [...new Set([...requiredKeys(one), ...declared])];
}

export function patternsOf({ patternProperties }: JsonObject): [string, Json][] {
  return isObject(patternProperties) ? Object.entries(patternProperties) : [];
}

export function propertyOf({ parts }: Case, key: string): Type {
  return gathered(parts, ({ node, root }) => {
    const declared = isObject(node.properties) ? own(node.properties, key) : undefined;
    const matching = patternsOf(node).filter(([pattern]) => new RegExp(pattern, 'u').test(key));
    const applying = [...(declared === undefined ? [] : [declared]), ...matching.map(([, inner]) => inner)];
    return (applying.length > 0 ? applying : [node.additionalProperties ?? true]).map((inner) => ({
      node: inner,
      root,
    }));
  });
}

/** How many items have a type of their own. The rest share one. */
export function prefixLength(one: Case): number {
  return Math.max(0, ...stated(one, 'prefixItems').map((prefix) => listOf(prefix).length));
}

export function itemOf({ parts }: Case, index: number): Type {
  return parts.map(({ node, root }) => ({ node: listOf(node.prefixItems)[index] ?? node.items ?? true, root }));
}
