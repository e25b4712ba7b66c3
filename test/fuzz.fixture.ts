import fc from 'fast-check';
import { SEED, scaled } from './stress/scale.ts';

/** The options of a seeded property. `HEDDLE_STRESS=full` asks for a hundred times the cases. */
export const fuzzing = (numRuns: number) => ({ seed: SEED, numRuns: scaled(numRuns, 100 * numRuns) });

const AWKWARD = [' ', '\n', '\r\n', '\t', '\0', '\uFEFF', '\u2028', '\ud83d', 'é', '😀', '__proto__', '$&'];

/** Texts made of a parser's own signs, among characters that trip parsers up. */
export function soup(signs: string[]) {
  const sign = fc.constantFrom(...signs);
  return fc.string({ unit: fc.oneof(sign, sign, sign, fc.constantFrom(...AWKWARD)), maxLength: 24, size: 'max' });
}

/** Each sign, said so often after each opening that a parser which starts over at every one never gets to the end. */
export function* floods(openings: string[], signs: string[], length = 300_000) {
  for (const opening of openings) for (const sign of signs) yield opening + sign.repeat(length / sign.length);
}
