import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';

export interface Part {
  stream: Readable;
  /** What followed the mark, once `stream` has closed. There is none if the source ended first. */
  note: Promise<string | undefined>;
}

const NOTHING = Buffer.alloc(0);

/** Output that ends as a mark begins is held back, and no text ends with this control character. */
export const newMark = (): string => `\u001f${randomUUID()}`;

/** Where the last bytes could still grow into `mark`. */
function startOfUnfinished(mark: string, bytes: Buffer): number {
  let at = Math.max(0, bytes.length - mark.length);
  while (!mark.startsWith(bytes.toString('latin1', at))) at += 1;
  return at;
}

/** Cuts one stream into parts, each of which ends with a mark and a note of fixed length. */
export class MarkedOutput {
  private readonly noteLength: number;
  private current?: { mark: string; stream: Readable; note?: string };
  /** The last bytes, which may be the start of the mark. */
  private held: Buffer = NOTHING;
  private isClosed = false;

  constructor(source: Readable, noteLength: number) {
    this.noteLength = noteLength;
    source.on('data', (chunk: Buffer) => this.take(chunk));
    source.on('close', () => {
      this.isClosed = true;
      this.finish(this.held);
    });
  }

  upTo(mark: string): Part {
    const stream = new Readable({ read() {} });
    const part: typeof this.current = { mark, stream };
    this.current = part;
    if (this.isClosed) this.finish(NOTHING);
    return { stream, note: new Promise((resolve) => stream.once('close', () => resolve(part.note))) };
  }

  private take(chunk: Buffer): void {
    if (!this.current) return;
    const { mark, stream } = this.current;
    const bytes = Buffer.concat([this.held, chunk]);
    const at = bytes.indexOf(mark);
    const trailer = mark.length + this.noteLength;
    if (at >= 0 && at + trailer <= bytes.length) {
      this.current.note = bytes.toString('latin1', at + mark.length, at + trailer);
      return this.finish(bytes.subarray(0, at));
    }
    // Any more that is held would come after what the command writes to its other stream.
    const sure = at >= 0 ? at : startOfUnfinished(mark, bytes);
    if (sure > 0) stream.push(bytes.subarray(0, sure));
    this.held = bytes.subarray(sure);
  }

  private finish(last: Buffer): void {
    if (last.length > 0) this.current?.stream.push(last);
    this.current?.stream.push(null);
    this.current = undefined;
    this.held = NOTHING;
  }
}
