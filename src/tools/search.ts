import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { createContext, runInContext } from 'node:vm';
import type { ToolContext } from '../engine/ports.ts';
import { HeddleError } from '../program/errors.ts';
import { isBinary, locate, MAX_FILE_BYTES } from './files.ts';
import { type Listing, listing } from './listing.ts';
import { counted, pageOfList } from './pages.ts';
import { type Pattern, patternOf, type Query } from './pattern.ts';

interface Args extends Query {
  path?: string;
  glob?: string;
  context?: number;
  offset?: number;
}

type Source = { path: string; text: string };
type Match = { path: string; line: number; text: string; before: string[]; after: string[] };

const MAX_MATCHES = 10_000;
const PAGE_SIZE = 200;
const LINE_CHARACTERS = 400;
const BATCH = { files: 500, bytes: 4 * 2 ** 20, seconds: 2 };

/** A long line is cut to the part around its match. */
function excerpt(line: string, at = 0): string {
  if (line.length <= LINE_CHARACTERS) return line;
  const start = Math.max(0, at - LINE_CHARACTERS / 4);
  const part = line.slice(start, start + LINE_CHARACTERS).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, '');
  return `${start > 0 ? '…' : ''}${part}${start + LINE_CHARACTERS < line.length ? '…' : ''}`;
}

/** A list of a file's lines can take many times the memory of the file. */
function* eachLine(text: string): Generator<string> {
  for (let start = 0; start < text.length; ) {
    const end = text.indexOf('\n', start);
    yield end < 0 ? text.slice(start) : text.slice(start, text[end - 1] === '\r' ? end - 1 : end);
    start = end + 1 || text.length;
  }
}

function matchesIn(path: string, text: string, { expression, clue }: Pattern, around: number, most: number): Match[] {
  const matches: Match[] = [];
  const before: string[] = [];
  let number = 0;
  for (const line of eachLine(text)) {
    number++;
    for (const match of around > 0 ? matches.slice(-around) : []) {
      if (number - match.line <= around) match.after.push(excerpt(line));
    }
    if (matches.length < most) {
      const at = clue.test(line) ? line.search(expression) : -1;
      if (at >= 0) matches.push({ path, line: number, text: excerpt(line, at), before: [...before], after: [] });
    } else if (number >= (matches.at(-1)?.line ?? 0) + around) break;
    if (around > 0 && before.push(excerpt(line)) > around) before.shift();
  }
  return matches;
}

/** Git may still list a file under a folder that has since become a link, so the real path has the last word. */
function isReadable(path: string, context: ToolContext): boolean {
  try {
    return Boolean(locate(path, context, 'read'));
  } catch {
    return false;
  }
}

function* batchesOf({ root, files }: Listing): Generator<Source[]> {
  const decoder = new TextDecoder();
  let batch: Source[] = [];
  let size = 0;
  for (const { path, stats } of files) {
    if (!stats.isFile() || stats.size > MAX_FILE_BYTES) continue;
    try {
      const bytes = readFileSync(join(root, path));
      if (!isBinary(bytes)) batch.push({ path, text: decoder.decode(bytes) });
    } catch {
      // It has gone since it was listed, or its file mode hides it.
    }
    size += stats.size;
    if (size < BATCH.bytes && batch.length < BATCH.files) continue;
    yield batch;
    [batch, size] = [[], 0];
  }
  yield batch;
}

let timer: { work?: () => void } | undefined;

/** A pattern can backtrack for ever, and only a script's timeout can stop it on this thread. */
function inTime(work: () => void): void {
  timer ??= createContext({});
  timer.work = work;
  try {
    runInContext('work()', timer, { timeout: BATCH.seconds * 1000 });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new HeddleError('RUN-001', 'The pattern takes too long. Simplify its repeats, or narrow the path or glob.');
  } finally {
    timer.work = undefined;
  }
}

/** In the manner of grep. Lines that two matches share are shown once. */
function linesOf(
  { path, line, text, before, after }: Match,
  previous: Match | undefined,
  next: Match | undefined,
): string {
  const shownUpTo = previous?.path === path ? previous.line + previous.after.length : 0;
  const beside = (first: number) => (each: string, index: number) => ({ number: first + index, each });
  const above = before.map(beside(line - before.length)).filter(({ number }) => number > shownUpTo);
  const below = after.map(beside(line + 1)).filter(({ number }) => next?.path !== path || number < next.line);
  const show = ({ number, each }: { number: number; each: string }): string => `${path}-${number}-${each}`;
  return [...above.map(show), `${path}:${line}:${text}`, ...below.map(show)].join('\n');
}

export const search = {
  async run(args: Args, context: ToolContext): Promise<Match[]> {
    const { context: around = 0, offset = 1 } = args;
    const pattern = patternOf(args);
    const listed = await listing(args, context);
    const most = offset - 1 + MAX_MATCHES;
    const matches: Match[] = [];
    for (const batch of batchesOf(listed)) {
      inTime(() => {
        for (const { path, text } of batch) {
          if (matches.length >= most || !pattern.clue.test(text)) continue;
          const masked = context.workspace.mask(text);
          const found = matchesIn(listed.shown(path), masked, pattern, around, most - matches.length);
          if (found.length > 0 && isReadable(listed.shown(path), context))
            for (const match of found) matches.push(match);
        }
      });
      if (matches.length >= most) break;
      await breathe();
      context.signal.throwIfAborted();
    }
    return matches.slice(offset - 1);
  },
  present(matches: Match[], { offset }: Args): string {
    const show = (match: Match, index: number): string => linesOf(match, matches[index - 1], matches[index + 1]);
    const rest = (left: number): string =>
      `${matches.length === MAX_MATCHES ? 'At least ' : ''}${counted(left, 'more match', 'more matches')}`;
    return pageOfList(matches, { offset, size: PAGE_SIZE }, show, rest) || '[No matches.]';
  },
};
