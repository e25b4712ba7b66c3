import { isDeepStrictEqual } from 'node:util';
import {
  type Case,
  itemOf,
  listedValues,
  namedKeys,
  patternsOf,
  prefixLength,
  propertyOf,
  requiredKeys,
  stated,
  type Type,
} from './cases.ts';
import { contains, isEmpty, otherProperties, rangeOf } from './extent.ts';
import { below } from './pointer.ts';
import type { Place } from './refs.ts';
import { validate } from './validate.ts';
import { allOf, doubted, type Fit, mismatch, UNKNOWN, YES } from './verdict.ts';

type Compare = (from: Type, to: Type, path: string) => Fit;

/** Keywords that are not reasoned about. The first few can at least be seen to be the same on both sides. */
const COMPARABLE = ['pattern', 'format', 'dependentRequired'];
const OPAQUE: Partial<Record<Case['kind'], string[]>> = {
  string: ['pattern', 'format'],
  array: ['contains', 'unevaluatedItems'],
  object: ['dependentRequired', 'dependentSchemas', 'dependencies', 'unevaluatedProperties'],
};

function opaqueKeywords(one: Case): string[] {
  return (OPAQUE[one.kind] ?? []).filter((keyword) => stated(one, keyword).length > 0);
}

/** It may have fewer values than it seems to, so one that seems not to fit may not exist. */
export function isVague(one: Case): boolean {
  const narrowing = ['multipleOf', 'patternProperties', 'propertyNames', 'maxProperties'];
  return opaqueKeywords(one).length > 0 || narrowing.some((keyword) => stated(one, keyword).length > 0);
}

function* objectFits(from: Case, to: Case, path: string, compare: Compare): Generator<Fit> {
  // Of a plain `object`, as of `any`, nothing is known until it is there.
  const isShapeless = namedKeys(from).length === 0 && otherProperties(from).every(({ node }) => node === true);
  const present = new Set(requiredKeys(from));
  const named = new Set(namedKeys(from));
  for (const key of requiredKeys(to).filter((one) => !present.has(one))) {
    const absent = named.has(key) ? 'optional' : 'missing';
    yield isShapeless ? UNKNOWN : mismatch(below(path, key), absent, propertyOf(to, key));
  }
  for (const key of new Set([...named, ...namedKeys(to)])) {
    yield compare(propertyOf(from, key), propertyOf(to, key), below(path, key));
  }
  for (const { node, root } of to.parts) {
    const others = (inner: typeof root): Fit =>
      compare(otherProperties(from), [{ node: inner, root }], below(path, '*'));
    yield doubted(others(node.additionalProperties ?? true), isShapeless || patternsOf(node).length > 0);
    for (const [, inner] of patternsOf(node)) yield doubted(others(inner), true);
    if (node.propertyNames === undefined) continue;
    const keys: Place['node'] = isEmpty(otherProperties(from)) ? { enum: [...named] } : { type: 'string' };
    const known = from.parts.map((part) => ({ node: part.node.propertyNames ?? true, root: part.root }));
    yield doubted(compare([{ node: keys, root: keys }, ...known], [{ node: node.propertyNames, root }], path), true);
  }
}

function* arrayFits(from: Case, to: Case, path: string, compare: Compare): Generator<Fit> {
  const { high } = rangeOf(from);
  const prefix = Math.max(prefixLength(from), prefixLength(to));
  for (let index = 0; index <= prefix && index < high; index++) {
    yield compare(itemOf(from, index), itemOf(to, index), below(path, index < prefix ? index : '*'));
  }
  const isUnique = (one: Case): boolean => stated(one, 'uniqueItems').includes(true);
  if (isUnique(to) && !isUnique(from) && high > 1) yield doubted(mismatch(path, from.parts, to.parts), prefix > 0);
  if (stated(to, 'items').some(Array.isArray)) yield UNKNOWN;
}

function* conditions(from: Case, to: Case, path: string, compare: Compare): Generator<Fit> {
  const differ = (): Fit => mismatch(path, from.parts, to.parts);
  if (listedValues(to)) yield doubted(differ(), from.kind === 'object' || from.kind === 'array');
  if (from.kind === 'object') yield* objectFits(from, to, path, compare);
  if (from.kind === 'array') yield* arrayFits(from, to, path, compare);
  if (!contains(rangeOf(to), rangeOf(from))) yield doubted(differ(), from.kind === 'object');
  if (from.kind === 'integer' || from.kind === 'fraction') {
    const steps = [...stated(from, 'multipleOf'), ...(from.kind === 'integer' ? [1] : [])];
    for (const multipleOf of stated(to, 'multipleOf')) {
      if (!steps.some((step) => validate({ multipleOf }, step).length === 0)) yield differ();
    }
  }
  for (const keyword of opaqueKeywords(to)) {
    const isShared = stated(to, keyword).every((one) =>
      stated(from, keyword).some((its) => isDeepStrictEqual(its, one)),
    );
    yield isShared && COMPARABLE.includes(keyword) ? YES : UNKNOWN;
  }
  const kind = { type: from.kind === 'fraction' ? 'number' : from.kind };
  const mayBeExcluded = to.excluded.some((place) => !isEmpty([...from.parts, { node: kind, root: kind }, place]));
  if (to.partial || mayBeExcluded) yield UNKNOWN;
}

/** Compares two cases of one kind. `from` has too many values to try each. */
export function caseFit(from: Case, to: Case, path: string, compare: Compare): Fit {
  return allOf(conditions(from, to, path, compare));
}
