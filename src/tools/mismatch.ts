import { clip } from '../program/template.ts';
import { countLines } from './pages.ts';

const LINES_QUOTED = 30;
/** Comparing each line of a longer file would take too much memory. */
const MOST_LINES = 200_000;
/** A line that is all over the file, such as a closing brace, says nothing of where a piece belongs. */
const COMMON = 200;

const squeezed = (line: string): string => line.replace(/\s+/g, '');
const wordsOf = (line: string): string[] => line.match(/[\p{L}\p{N}_]+/gu) ?? [];
const quoted = (line: string | undefined): string =>
  line === undefined ? 'the end of the file' : JSON.stringify(clip(line, 400));

function best(scores: Iterable<[number, number]>): number | undefined {
  let [winner, highest]: [number | undefined, number] = [undefined, 0];
  for (const [start, score] of scores) if (score > highest) [winner, highest] = [start, score];
  return winner;
}

/** The start at which most of the wanted lines stand, white space aside. */
function alignByLines(lines: string[], wanted: string[]): number | undefined {
  const places = new Map(wanted.map((line) => [squeezed(line), [] as number[]]));
  for (const [index, line] of lines.entries()) places.get(squeezed(line))?.push(index);
  const votes = new Map<number, number>();
  for (const [offset, line] of wanted.entries()) {
    const key = squeezed(line);
    const found = places.get(key) ?? [];
    if (found.length > COMMON) continue;
    for (const index of found) votes.set(index - offset, (votes.get(index - offset) ?? 0) + key.length);
  }
  return best([...votes].filter(([start]) => start >= 0));
}

/** The line that has the most words in common with the first wanted one, if it has half of them. */
function alignByWords(lines: string[], [first = '']: string[]): number | undefined {
  const words = new Set(wordsOf(first));
  return best(
    lines.map((line, index) => {
      const own = new Set(wordsOf(line));
      const shared = [...own].filter((word) => words.has(word)).length;
      return [index, shared * 2 >= words.size ? shared / (own.size + words.size) : 0];
    }),
  );
}

/** Why `old` is not in `text`, with the lines that were probably meant. All three have LF line ends. */
export function explainMismatch(text: string, old: string, replacement: string): string {
  const done = replacement.trim().length >= 8 && !old.includes(replacement) && text.includes(replacement);
  const note = done ? 'new_string is there already, so this edit may have been made. ' : '';
  if (countLines(text) > MOST_LINES) return `${note}Find the place with search, and copy it from there.`;
  const lines = text.replace(/^\uFEFF/, '').split('\n');
  const wanted = old.split('\n');
  while (wanted[0] === '') wanted.shift();
  while (wanted.at(-1) === '') wanted.pop();
  const start = alignByLines(lines, wanted) ?? alignByWords(lines, wanted);
  if (start === undefined) return `${note}Nothing there is like it. Read the file again.`;

  const found = lines.slice(start, start + wanted.length);
  const differing = wanted.findIndex((line, index) => {
    // The piece may start and end inside a line.
    const actual = found[index];
    if (index === 0) return !(wanted.length === 1 ? actual?.includes(line) : actual?.endsWith(line));
    return index === wanted.length - 1 ? !actual?.startsWith(line) : actual !== line;
  });
  const spacing = squeezed(found.join('')).includes(squeezed(old)) ? 'Only the white space differs. ' : '';
  const difference =
    differing < 0
      ? 'The line breaks or spaces at its start or end differ.'
      : `At line ${start + differing + 1} the file has ${quoted(found[differing])} ` +
        `where old_string has ${quoted(wanted[differing])}.`;
  const from = Math.max(0, differing - LINES_QUOTED / 2);
  const excerpt = clip(found.slice(from, from + LINES_QUOTED).join('\n'), 4000);
  return `${note}${spacing}${difference}\nThe closest text, from line ${start + from + 1}:\n${excerpt}`;
}
