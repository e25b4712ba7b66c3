import { randomUUID } from 'node:crypto';
import type { Message } from '../model.ts';

/** The start of a conversation, and the same as it goes over the wire, with a comma after each message. */
interface Encoded {
  messages: Message[];
  bytes: Buffer;
}

const NOTHING: Encoded = { messages: [], bytes: Buffer.alloc(0) };

/**
 * Each request repeats the whole conversation, and the library would convert and encode all of it again. So it is shown
 * only what is new, and the bytes that it made of the rest are put back on the way out. That is sound for chat
 * completions alone, where no message depends on those around it.
 */
export class Abridger {
  private known = NOTHING;
  /** The requests that the library is working on, by their mark as it will encode it. */
  private readonly pending = new Map<string, Encoded>();

  /** Leaves out what is known, and puts two marks around what is to be known next time: all before the last reply. */
  abridge(messages: Message[]): Message[] {
    const lastReply = messages.findLastIndex(({ role }) => role === 'assistant');
    if (lastReply === -1 || lastReply === messages.length - 1) return messages;
    const settled = messages.slice(0, lastReply);
    const goesOn = this.known.messages.every((message, at) => message === settled[at]);
    const known = goesOn && messages[this.known.messages.length]?.role === 'assistant' ? this.known : NOTHING;
    const mark = { role: 'user', text: randomUUID() } as const;
    this.pending.set(`{"role":"user","content":"${mark.text}"},`, { messages: settled, bytes: known.bytes });
    return [mark, ...settled.slice(known.messages.length), mark, ...messages.slice(lastReply)];
  }

  /** The body that the library would have made of the whole conversation. */
  restore(body: string): string | Buffer {
    for (const [mark, { messages, bytes }] of this.pending) {
      const [head, added, tail] = body.split(mark).map((text) => Buffer.from(text));
      if (!head || !added || !tail) continue;
      const whole = Buffer.concat([head, bytes, added, tail]);
      this.pending.delete(mark);
      this.known = { messages, bytes: whole.subarray(head.length, -tail.length) };
      return whole;
    }
    return body;
  }
}
