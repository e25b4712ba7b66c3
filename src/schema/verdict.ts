import type { Type } from './cases.ts';
import { describeType } from './describe.ts';
import { schemaOf } from './shape.ts';

/** In a mismatch, `path` is a JSON Pointer in which `*` is any item or key. `from` and `to` are the types there. */
export type Fit =
  { verdict: 'yes' } | { verdict: 'unknown' } | { verdict: 'no'; path: string; from: string; to: string };

export const YES: Fit = { verdict: 'yes' };
export const UNKNOWN: Fit = { verdict: 'unknown' };

export function mismatch(path: string, from: Type | string, to: Type | string): Fit {
  const text = (type: Type | string): string => (typeof type === 'string' ? type : describeType(schemaOf(type)));
  return { verdict: 'no', path, from: text(from), to: text(to) };
}

/** The first mismatch; with none, `yes` only if each is. */
export function allOf(fits: Iterable<Fit>): Fit {
  let result = YES;
  for (const one of fits) {
    if (one.verdict === 'no') return one;
    if (one.verdict === 'unknown') result = one;
  }
  return result;
}

/** A mismatch counts only where the reasoning behind it was exact. */
export function doubted(fit: Fit, inDoubt: boolean): Fit {
  return inDoubt && fit.verdict === 'no' ? UNKNOWN : fit;
}
