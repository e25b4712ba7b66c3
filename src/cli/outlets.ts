import { printable } from './style.ts';

const { fstatSync, writeSync } = process.getBuiltinModule('node:fs');

/** Standard input, output or error. */
type Descriptor = 0 | 1 | 2;

/** Any pipe has room for this much, so writing it waits for no reader. */
const PIPE_BYTES = 4096;

let isStreaming = false;
let directBytes = 0;

/** Progress is a view: a reader that is slow or gone neither stalls a run nor fails it. */
export function errorStream(): NodeJS.WriteStream {
  if (!isStreaming) process.stderr.on('error', () => {});
  isStreaming = true;
  return process.stderr;
}

/** Writes to stderr. A short run says so little that opening Node's stream would be most of the work. */
export function putError(text: string): void {
  let bytes = Buffer.from(text);
  if (!isStreaming && (directBytes += bytes.length) <= PIPE_BYTES) {
    try {
      bytes = bytes.subarray(writeSync(2, bytes));
    } catch {
      // The stream knows what to do about a pipe that is full or closed.
    }
  }
  if (bytes.length > 0) errorStream().write(bytes);
}

/** Opening one of Node's standard streams takes longer than making a help page, so a pipe is ruled out first. */
function probe(fd: Descriptor): boolean {
  if (process.env.TERM === 'dumb' || !fstatSync(fd).isCharacterDevice()) return false;
  return process.getBuiltinModule('node:tty').isatty(fd);
}

const terminals = new Map<Descriptor, boolean>();

export function isTerminal(fd: Descriptor): boolean {
  if (!terminals.has(fd)) terminals.set(fd, probe(fd));
  return terminals.get(fd) === true;
}

/** The room for a line. Only a terminal has an edge. */
export function columns(fd: 1 | 2 = 1): number {
  return isTerminal(fd) ? Math.max(40, (fd === 1 ? process.stdout : errorStream()).columns || 80) : Infinity;
}

export function printableOn(fd: 1 | 2, text: string): string {
  const { FORCE_COLOR, NO_COLOR } = process.env;
  return printable(text, FORCE_COLOR ? FORCE_COLOR !== '0' : !NO_COLOR && isTerminal(fd));
}

/** Writes to stdout, at the reader's pace. It is false once the reader has gone, as `head` does, which is no failure. */
export function put(text: string): boolean {
  const bytes = Buffer.from(text);
  for (let done = 0; done < bytes.length; ) {
    try {
      done += writeSync(1, bytes, done);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'EPIPE' || code === 'EIO' || code === 'ECONNRESET') return false;
      if (code !== 'EAGAIN') throw new Unwritable('The result could not be written', { cause: error });
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
  return true;
}

/** Stdout takes no more, so the message has to go elsewhere. */
export class Unwritable extends Error {}
