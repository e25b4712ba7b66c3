import { isDeepStrictEqual } from 'node:util';
import { caseFit, isVague } from './case-fit.ts';
import { type Case, casesOf, isUntyped, type Type } from './cases.ts';
import { preview } from './describe.ts';
import { isEmptyCase, valuesOf } from './extent.ts';
import { isObject, type Json, type Schema } from './json.ts';
import { keysOf, valueAt } from './pointer.ts';
import { type Place, whole } from './refs.ts';
import { schemaOf } from './shape.ts';
import { split } from './split.ts';
import { accepts, validate } from './validate.ts';
import { allOf, doubted, type Fit, mismatch, UNKNOWN, YES } from './verdict.ts';

export type { Fit };

/** Unions can multiply without bound. Past one of these limits, the answer is `unknown`. */
const MAX_STEPS = 20_000;
const MAX_DEPTH = 100;
const MAX_SPLITS = 12;

interface Proof {
  steps: number;
  depth: number;
  ids: Map<Json, number>;
  /** Pairs that fit, or are taken to while they are compared, which is what ends a recursion. In the order added. */
  assumed: Set<string>;
  /** The other pairs, each with the path at which it was met. */
  failed: Map<string, { result: Fit; path: string }>;
}

function keyOf({ ids }: Proof, type: Type): string {
  const idOf = (node: Json): number => ids.get(node) ?? ids.set(node, ids.size).size - 1;
  const places = type.filter(({ node }) => node !== true);
  return [...new Set(places.map(({ node, root }) => `${idOf(node)}.${idOf(root)}`))].sort().join();
}

function isSame(a: Place, b: Place): boolean {
  if (a.node === b.node && a.root === b.root) return true;
  if (!isDeepStrictEqual(a.node, b.node)) return false;
  return !/"\$(ref|dynamicRef)"/.test(JSON.stringify(a.node)) || isDeepStrictEqual(a.root, b.root);
}

function valueFit(value: Json, to: Schema, toType: Type, path: string): Fit {
  const [fault] = validate(to, value);
  if (!fault) return YES;
  if (accepts(to, value) === undefined) return UNKNOWN;
  const inner = valueAt(value, keysOf(fault.path));
  const expected = /^must be (.*), not /.exec(fault.message)?.[1];
  if (expected === undefined || inner === undefined) return mismatch(path, preview(value), toType);
  return mismatch(path + fault.path, preview(inner), expected);
}

function unionFit(proof: Proof, from: Case, [fromType, to]: [Type, Type], path: string, splits = 0): Fit {
  if (++proof.steps > MAX_STEPS || splits > MAX_SPLITS) return UNKNOWN;
  if (isEmptyCase(from)) return YES;
  const targets = casesOf(to).filter(({ kind }) => kind === from.kind);
  if (targets.length === 0) return mismatch(path, fromType, to);
  const values = valuesOf(from);
  if (values) {
    const schema = schemaOf(to);
    return allOf(values.map((value) => valueFit(value, schema, to, path)));
  }
  const overlaps = (target: Case): boolean => !isEmptyCase({ ...from, parts: [...from.parts, ...target.parts] });
  const tried = targets.length > 1 ? targets.filter(overlaps) : targets;
  const fits: Fit[] = [];
  for (const target of tried) {
    const one = caseFit(from, target, path, (a, b, inner) => compare(proof, a, b, inner));
    if (one.verdict === 'yes') return one;
    fits.push(one);
  }
  const pieces = tried.length > 1 ? split(from, tried) : undefined;
  if (pieces) return allOf(pieces.map((piece) => unionFit(proof, piece, [fromType, to], path, splits + 1)));
  if (fits.some(({ verdict }) => verdict === 'unknown')) return UNKNOWN;
  return doubted(tried.length === 1 ? allOf(fits) : mismatch(path, fromType, to), isVague(from));
}

function* caseFits(proof: Proof, from: Type, to: Type, path: string): Generator<Fit> {
  const isHopeless = casesOf(to).length === 0;
  for (const one of casesOf(from)) {
    const isLoose = one.partial || (isUntyped(one) && !isHopeless) || one.parts.some(({ node }) => 'not' in node);
    yield doubted(unionFit(proof, one, [from, to], path), isLoose);
  }
}

function compare(proof: Proof, from: Type, to: Type, path: string): Fit {
  const isAny = ({ node }: Place): boolean => node === true || (isObject(node) && Object.keys(node).length === 0);
  const wanted = to.filter((place) => !isAny(place) && !from.some((given) => isSame(given, place)));
  if (wanted.length === 0) return YES;
  const key = `${keyOf(proof, from)} ${keyOf(proof, wanted)}`;
  if (proof.assumed.has(key)) return YES;
  const earlier = proof.failed.get(key);
  if (earlier?.result.verdict === 'no')
    return { ...earlier.result, path: path + earlier.result.path.slice(earlier.path.length) };
  if (earlier || proof.depth >= MAX_DEPTH) return UNKNOWN;
  const known = proof.assumed.size;
  proof.assumed.add(key);
  proof.depth++;
  const result = allOf(caseFits(proof, from, wanted, path));
  proof.depth--;
  if (result.verdict === 'yes') return result;
  // What was concluded since may have rested on this pair.
  for (const later of [...proof.assumed].slice(known)) proof.assumed.delete(later);
  proof.failed.set(key, { result, path });
  return result;
}

/**
 * `yes` when every value of `from` is valid for `to`, and `no` when some value is not. `unknown` leaves it to
 * validation: `from` is `any` or a plain `object` there, or the answer turns on a keyword such as `pattern`.
 */
export function fit(from: Schema | boolean, to: Schema | boolean): Fit {
  return compare(
    { steps: 0, depth: 0, ids: new Map(), assumed: new Set(), failed: new Map() },
    [whole(from)],
    [whole(to)],
    '',
  );
}

/** True only when every value that is valid for `from` is valid for `to`. */
export function assignable(from: Schema | boolean, to: Schema | boolean): boolean {
  return fit(from, to).verdict === 'yes';
}
