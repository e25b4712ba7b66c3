import type { Readable } from 'node:stream';
import type { Masker } from '../mask.ts';

function isContinuation(byte: number | undefined): boolean {
  return byte !== undefined && (byte & 0xc0) === 0x80;
}

/** Keeps a text whole up to `limit` bytes, and beyond that its head and its tail. */
export class Capture {
  private readonly limit: number;
  private readonly head: Buffer[] = [];
  private tail: Buffer[] = [];
  private headBytes = 0;
  private tailBytes = 0;
  private total = 0;

  constructor(limit: number) {
    this.limit = Math.floor(limit);
  }

  get truncated(): boolean {
    return this.total > this.limit;
  }

  add(text: string): void {
    const bytes = Buffer.from(text);
    const room = Math.min(bytes.length, Math.floor(this.limit / 2) - this.headBytes);
    if (room > 0) this.head.push(bytes.subarray(0, room));
    if (room < bytes.length) this.tail.push(bytes.subarray(room));
    this.total += bytes.length;
    this.headBytes += room;
    this.tailBytes += bytes.length - room;
    if (this.tailBytes > this.limit) this.trim();
  }

  private trim(): void {
    const kept = Math.min(this.tailBytes, this.limit - this.headBytes);
    this.tail = [Buffer.concat(this.tail).subarray(this.tailBytes - kept)];
    this.tailBytes = kept;
  }

  text(): string {
    if (!this.truncated) return Buffer.concat([...this.head, ...this.tail]).toString();
    this.trim();
    // Both cuts may fall inside a character, which is then left out whole.
    const head = new TextDecoder('utf-8', { ignoreBOM: true }).decode(Buffer.concat(this.head), { stream: true });
    let tail = Buffer.concat(this.tail);
    while (isContinuation(tail[0])) tail = tail.subarray(1);
    const missing = this.total - Buffer.byteLength(head) - tail.length;
    return `${head}\n[… ${missing} bytes truncated …]\n${tail.toString()}`;
  }
}

/** Masks before it cuts, so that no cut leaves half a secret. */
export function capture(stream: Readable, masker: Masker, ...captures: Capture[]): void {
  const mask = masker.stream();
  const add = (text: string): void => {
    for (const each of captures) each.add(text);
  };
  stream.setEncoding('utf8');
  stream.on('data', (chunk: string) => add(mask(chunk)));
  stream.on('close', () => add(mask('', true)));
}
