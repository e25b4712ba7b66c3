import type { Code, Diagnostic } from '../program/errors.ts';
import type { At } from './syntax.ts';

export interface Text {
  file: string;
  text: string;
}

export interface Finding {
  code: Code;
  /** An error, unless it says otherwise. */
  severity?: Diagnostic['severity'];
  at: At;
  message: string;
  hint: string;
}

/** Each quotes a line, so with no bound the report on a file of junk would dwarf the file. */
export const MAX_FINDINGS = 10_000;

/** Of a longer line only the start is quoted, so that many findings on one huge line stay small. */
const QUOTED_CHARACTERS = 1000;

/** No name is longer, and comparing long texts is slow. */
const LONGEST_NAME = 64;

const lineStarts = new WeakMap<Text, number[]>();

function lineStartsOf(source: Text): number[] {
  let starts = lineStarts.get(source);
  if (!starts) {
    starts = [source.text.startsWith('\uFEFF') ? 1 : 0];
    for (const match of source.text.matchAll(/\r\n?|\n/g)) starts.push(match.index + match[0].length);
    lineStarts.set(source, starts);
  }
  return starts;
}

/** The lines of a source are found once, so pass the same object each time. */
export function diagnose(source: Text, { code, severity = 'error', at, message, hint }: Finding): Diagnostic {
  const starts = lineStartsOf(source);
  let [line, after] = [0, starts.length];
  while (after - line > 1) {
    const middle = (line + after) >>> 1;
    if ((starts[middle] as number) <= at) line = middle;
    else after = middle;
  }
  const start = starts[line] as number;
  const end = Math.min(starts[line + 1] ?? source.text.length, start + QUOTED_CHARACTERS);
  const quoted = source.text.slice(start, end).replace(/[\r\n]+$/, '');
  const column = Math.max(at - start, 0) + 1;
  return { code, severity, message, hint, file: source.file, line: line + 1, column, source: quoted };
}

/** Edits, of which a swap of neighbours is one. */
function distance(a: string, b: string): number {
  let twoAbove: number[] = [];
  let above = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const replaced = (above[j - 1] as number) + (a[i - 1] === b[j - 1] ? 0 : 1);
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      const dropped = Math.min(above[j] as number, row[j - 1] as number) + 1;
      row.push(Math.min(replaced, dropped, swapped ? (twoAbove[j - 2] as number) + 1 : replaced));
    }
    [twoAbove, above] = [above, row];
  }
  return above[b.length] as number;
}

/** The candidate that `word` most likely misspells or shortens, if any is close. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  if (word.length > LONGEST_NAME) return undefined;
  const wanted = word.toLowerCase();
  let best: string | undefined;
  let longer: string | undefined;
  let fewest = Math.max(1, Math.floor((word.length + 1) / 3)) + 1;
  for (const candidate of candidates) {
    const offered = candidate.toLowerCase();
    if (wanted.length > 2 && offered.includes(wanted)) longer ??= candidate;
    if (Math.abs(offered.length - wanted.length) >= fewest) continue;
    const edits = distance(wanted, offered);
    if (edits < fewest) [best, fewest] = [candidate, edits];
  }
  return best ?? longer;
}

export function didYouMean(match: string | undefined): string | undefined {
  return match === undefined ? undefined : `Did you mean "${match}"?`;
}

/** `Did you mean "NAME"?`, or `otherwise` where no candidate is close. */
export function suggest(word: string, candidates: Iterable<string>, otherwise: string): string {
  return didYouMean(nearest(word, candidates)) ?? otherwise;
}
