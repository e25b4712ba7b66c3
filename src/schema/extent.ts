import {
  type Case,
  casesOf,
  itemOf,
  kindOf,
  listedValues,
  namedKeys,
  patternsOf,
  prefixLength,
  propertyOf,
  requiredKeys,
  stated,
  type Type,
} from './cases.ts';
import type { Json, Schema } from './json.ts';
import { remembered } from './memory.ts';
import { schemaOf } from './shape.ts';
import { accepts } from './validate.ts';

/** Of a number, or of the size of a string, a list or an object. An open end is not itself in the range. */
export interface Range {
  low: number;
  high: number;
  lowOpen?: boolean;
  highOpen?: boolean;
}

const MAX_ENUMERATED = 256;
/** Beneath this, a type is taken to have values. That can cost an answer, but cannot make one wrong. */
const MAX_DEPTH = 4;

const greatest = (one: Case, keyword: string): number => Math.max(-Infinity, ...(stated(one, keyword) as number[]));
const least = (one: Case, keyword: string): number => Math.min(Infinity, ...(stated(one, keyword) as number[]));

function numberRange(one: Case): Range {
  const [above, under] = [greatest(one, 'exclusiveMinimum'), least(one, 'exclusiveMaximum')];
  const [low, high] = [Math.max(greatest(one, 'minimum'), above), Math.min(least(one, 'maximum'), under)];
  const [lowOpen, highOpen] = [low === above, high === under];
  if (one.kind === 'fraction') {
    return { low, high, lowOpen: lowOpen || Number.isInteger(low), highOpen: highOpen || Number.isInteger(high) };
  }
  const [first, last] = [
    lowOpen ? Math.floor(low) + 1 : Math.ceil(low),
    highOpen ? Math.ceil(high) - 1 : Math.floor(high),
  ];
  // Past 2 ** 53, adding one changes nothing, and the end stays open.
  return { low: first, high: last, lowOpen: first === above, highOpen: last === under };
}

/** A recursion is noticed by the identity of its nodes, so each of these is made once. */
const unionsOfPatterns = new WeakMap<Schema, Schema>();

/** The type of the properties that a case does not name, or a wider one. */
export function otherProperties({ parts }: Case): Type {
  return parts.map(({ node, root }) => {
    const rest = node.additionalProperties ?? true;
    const patterned = patternsOf(node).map(([, inner]) => inner);
    if (patterned.length > 0 && !unionsOfPatterns.has(node))
      unionsOfPatterns.set(node, { anyOf: [rest, ...patterned] });
    return { node: unionsOfPatterns.get(node) ?? rest, root };
  });
}

function mostItems(one: Case, depth: number): number {
  for (let index = 0; index <= prefixLength(one); index++) if (isEmpty(itemOf(one, index), depth + 1)) return index;
  return Infinity;
}

function mostProperties(one: Case): number {
  const isClosed = casesOf(otherProperties(one)).length === 0;
  return isClosed ? namedKeys(one).filter((key) => casesOf(propertyOf(one, key)).length > 0).length : Infinity;
}

export function rangeOf(one: Case, depth = 0): Range {
  const size = (of: string, low: number, high: number): Range => ({
    low: Math.max(low, greatest(one, `min${of}`)),
    high: Math.min(high, least(one, `max${of}`)),
  });
  if (one.kind === 'array') return size('Items', 0, mostItems(one, depth));
  if (one.kind === 'object') return size('Properties', requiredKeys(one).length, mostProperties(one));
  return one.kind === 'integer' || one.kind === 'fraction' ? numberRange(one) : size('Length', 0, Infinity);
}

export function contains(outer: Range, inner: Range): boolean {
  const fromBelow = outer.low < inner.low || (outer.low === inner.low && (!outer.lowOpen || inner.lowOpen));
  const fromAbove = outer.high > inner.high || (outer.high === inner.high && (!outer.highOpen || inner.highOpen));
  return Boolean(fromBelow && fromAbove);
}

function candidatesOf(one: Case, depth: number): Json[] | undefined {
  const listed = listedValues(one);
  if (listed) return listed;
  if (one.kind === 'null' || one.kind === 'boolean') return [null, false, true];
  if (one.kind === 'fraction' && stated(one, 'multipleOf').some(Number.isInteger)) return [];
  const { low, high } = rangeOf(one, depth);
  if (low > high) return [];
  if (one.kind === 'fraction') return low === high ? [low] : undefined;
  if (one.kind !== 'integer') return high === 0 ? ['', [], {}] : undefined;
  return high - low < MAX_ENUMERATED ? Array.from({ length: high - low + 1 }, (_, index) => low + index) : undefined;
}

const enumerated = new WeakMap<Case, Json[] | undefined>();

/** Every value of a case, where there are few enough to list. */
export function valuesOf(one: Case, depth = 0): Json[] | undefined {
  return remembered(enumerated, one, () => enumerate(one, depth));
}

function enumerate(one: Case, depth: number): Json[] | undefined {
  const candidates = candidatesOf(one, depth)?.filter((value) => kindOf(value) === one.kind);
  const onlyTyped = one.parts.every(({ node }) => Object.keys(node).every((keyword) => keyword === 'type'));
  if (!candidates?.length || (onlyTyped && one.excluded.length === 0)) return candidates;
  const own = schemaOf(one.parts);
  const excluded = one.excluded.map((place) => schemaOf([place]));
  return candidates.filter(
    (value) => accepts(own, value) !== false && !excluded.some((schema) => accepts(schema, value)),
  );
}

export function isEmptyCase(one: Case, depth = 0): boolean {
  const values = valuesOf(one, depth);
  if (values) return values.length === 0;
  return one.kind === 'object' && requiredKeys(one).some((key) => isEmpty(propertyOf(one, key), depth + 1));
}

/** True only where it is certain that no value has the type. */
export function isEmpty(type: Type, depth = 0): boolean {
  if (type.every(({ node }) => node === true)) return false;
  return casesOf(type).every((one) => depth < MAX_DEPTH && isEmptyCase(one, depth));
}
