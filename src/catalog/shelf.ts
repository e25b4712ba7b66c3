import { isUtf8 } from 'node:buffer';
import { closeSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Missing } from '../check/sources.ts';
import { UNDECODABLE } from '../language/encoding.ts';
import { type Authority, type Origin, USER_AUTHORITY } from '../program/authority.ts';
import { HeddleError, messageOf } from '../program/errors.ts';
import { remembered } from '../schema/memory.ts';
import { pathFrom, resolveInside } from '../workspace/paths.ts';

/** A tree of definitions: the project, the built-ins, a remote repository or what a run wrote. Paths use `/`. */
export interface Shelf {
  origin: Origin;
  /** Put before a path, it gives an id that no other shelf has. */
  prefix: string;
  /** The one spelling of a path that a workflow wrote. Throws if the path may not be read. */
  admit(path: string): string;
  /** `undefined` where there is no such file. Throws if there is one that cannot be read. */
  read(path: string): string | undefined;
  list(folder: string): string[];
}

export interface Spot {
  shelf: Shelf;
  path: string;
}

/** Thrown inside the catalog, and handed to the checker as a `Missing`. */
export class NotFound extends HeddleError {
  readonly answer: Missing;

  constructor(missing: string, hint: string) {
    super('COMP-001', `${missing} ${hint}`);
    this.answer = { missing, hint };
  }
}

export function orMissing<T>(find: () => T): T | Missing {
  try {
    return find();
  } catch (error) {
    if (error instanceof NotFound) return error.answer;
    return { missing: messageOf(error), hint: 'Move it: no "allow" makes a protected or outside file a definition.' };
  }
}

const ABSENT = new Set(['ENOENT', 'ENOTDIR', 'ENAMETOOLONG', 'ERR_INVALID_ARG_VALUE']);
const decoder = new TextDecoder();

/** Bytes that are not UTF-8 are marked, for the parser to refuse at their place. */
export function textOf(bytes: Uint8Array): string {
  const text = decoder.decode(bytes);
  return isUtf8(bytes) ? text : text.replaceAll('\uFFFD', UNDECODABLE);
}

/** At most `bytes` of a regular file, as text. */
export function readText(file: string, bytes: number, label: string = file): string | undefined {
  let descriptor: number | undefined;
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile()) return undefined;
    descriptor = openSync(file, 'r');
    const buffer = Buffer.allocUnsafe(Math.min(stats.size, Math.ceil(bytes)));
    return textOf(buffer.subarray(0, readSync(descriptor, buffer)));
  } catch (error) {
    const { code = 'unknown' } = error as NodeJS.ErrnoException;
    if (ABSENT.has(code)) return undefined;
    throw new NotFound(`${label} cannot be read (${code}).`, 'Make it a file that you may read.');
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** Enough of a file that is too large for it to be too large still, in bytes or in characters. */
export function bytesToRead(maxFileMb: number): number {
  return 4 * (maxFileMb * 1024 * 1024 + 2);
}

function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder).filter((name) => !name.startsWith('.'));
  } catch {
    return [];
  }
}

/** With `model`, the files are a model's: each read, links followed, has to be one that this authority allows. */
export function diskShelf(root: string, prefix: string, maxFileMb: number, model?: Authority): Shelf {
  const texts = new Map<string, string | undefined>();
  const listings = new Map<string, string[]>();
  const inside = (path: string): string => resolveInside(root, path, model ?? USER_AUTHORITY, 'read');
  const read = (path: string): string | undefined => {
    const text = readText(join(root, path), bytesToRead(maxFileMb), path);
    if (model && text !== undefined) inside(path);
    return text;
  };
  return {
    origin: model ? 'model' : 'author',
    prefix,
    admit: (path) => pathFrom(root, inside(path)) as string,
    read: (path) => remembered(texts, path, () => read(path)),
    list: (folder) => remembered(listings, folder, () => entriesOf(join(root, folder))),
  };
}
