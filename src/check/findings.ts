import { diagnose, didYouMean, type Finding, nearest } from '../language/diagnostics.ts';
import type { At } from '../language/syntax.ts';
import type { Code } from '../program/errors.ts';
import type { Unit } from './unit.ts';

/** Each suggestion compares with every candidate, so a file with thousands of faults gets only its first few. */
const MOST_SUGGESTIONS = 100;

export function report(unit: Unit, finding: Finding): void {
  unit.diagnostics.push(diagnose(unit.source, finding));
}

export function refuse(unit: Unit, code: Code, at: At, message: string, hint: string): void {
  report(unit, { code, at, message, hint });
}

export function warn(unit: Unit, code: Code, at: At, message: string, hint: string): void {
  report(unit, { code, severity: 'warning', at, message, hint });
}

export function guessFor(unit: Unit, word: string, candidates: Iterable<string>): string | undefined {
  return unit.diagnostics.length < MOST_SUGGESTIONS ? nearest(word, candidates) : undefined;
}

export function hintFor(unit: Unit, word: string, candidates: Iterable<string>, otherwise: string): string {
  return didYouMean(guessFor(unit, word, candidates)) ?? otherwise;
}

export function listed(names: Iterable<string>): string {
  const all = [...names];
  return all.length > 12 ? `${all.slice(0, 12).join(', ')} and ${all.length - 12} more` : all.join(', ') || 'none';
}
