import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Workspace } from '../engine/ports.ts';
import { HeddleError } from '../program/errors.ts';
import { headOf } from '../program/head.ts';
import { clip } from '../program/template.ts';

/** About 10,000 tokens. */
const PAGE_CHARACTERS = 40_000;

/** Both count from 1. */
export interface Position {
  offset?: number;
  column?: number;
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

export function countLines(text: string): number {
  let lines = text === '' || text.endsWith('\n') ? 0 : 1;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) lines++;
  return lines;
}

/** The line, from 1, of the character at `index`. */
export function lineAt(text: string, index: number): number {
  return countLines(`${text.slice(0, index)}.`);
}

function afterLines(text: string, lines: number): number {
  let index = 0;
  for (let left = lines; left > 0 && index < text.length; left--) index = text.indexOf('\n', index) + 1 || text.length;
  return index;
}

/** The text from a position on, with its line ends as they are. */
export function textFrom(text: string, { offset = 1, column = 1, limit }: Position & { limit?: number }): string {
  const rest = text.slice(afterLines(text, offset - 1));
  if (rest === '' && offset > 1) {
    throw new HeddleError(
      'RUN-001',
      `The offset ${offset} is past the end: ${counted(countLines(text), 'line')} in all.`,
    );
  }
  return rest.slice(column - 1, limit === undefined ? undefined : afterLines(rest, limit));
}

/** The first page of a text that starts at this position. It ends inside a line only if that line alone is too long. */
export function pageOfText(text: string, { offset = 1, column = 1 }: Position): string {
  if (text.length <= PAGE_CHARACTERS) return text;
  const page = text.slice(0, text.lastIndexOf('\n', PAGE_CHARACTERS) + 1);
  if (page === text) return text;
  if (page === '') {
    const part = headOf(text, PAGE_CHARACTERS);
    return `${part}\n[This line is longer than a page. Go on with offset: ${offset}, column: ${column + part.length}.]`;
  }
  const next = offset + countLines(page);
  return `${page}[Lines ${offset}-${next - 1} of ${offset + countLines(text) - 1}. Go on with offset: ${next}.]`;
}

/** The first page of a list that starts at `offset`. `rest` names what is left, such as "3 more files". */
export function pageOfList<T>(
  items: T[],
  { offset = 1, size }: { offset?: number; size: number },
  show: (item: T, index: number) => string,
  rest: (count: number) => string,
): string {
  const shown: string[] = [];
  let characters = 0;
  for (const item of items.slice(0, size)) {
    const text = show(item, shown.length);
    characters += text.length + 1;
    if (characters > PAGE_CHARACTERS && shown.length > 0) break;
    shown.push(text);
  }
  const left = items.length - shown.length;
  if (left > 0) shown.push(`[${rest(left)}. Go on with offset: ${offset + shown.length}, or narrow the request.]`);
  return shown.join('\n');
}

/** For what cannot be asked for twice: its head and tail, with the whole kept where `read_file` can page through it. */
export function pageOfOutput(text: string, { runDir }: Workspace): string {
  if (text.length <= PAGE_CHARACTERS) return text;
  const file = join(runDir, `output-${randomUUID().slice(0, 8)}.txt`);
  mkdirSync(runDir, { recursive: true });
  // Commands write this folder too, so a link that one left there is never followed.
  writeFileSync(file, text, { flag: 'wx' });
  const where = `[All ${counted(countLines(text), 'line')} are in ${file}, for read_file or search.]`;
  return `${clip(text, PAGE_CHARACTERS).trimEnd()}\n${where}`;
}
