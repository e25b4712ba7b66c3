import { randomUUID } from 'node:crypto';
import { digest } from '../../../program/digest.ts';
import type { Json } from '../../../schema/json.ts';
import { FINALIZE } from '../../finalize.ts';
import type { CallPart } from '../../model.ts';
import type { Answered } from './retelling.ts';
import type { Answer } from './tool-server.ts';

const RECEIVED = 'Received. If you have not written your report yet, write it now. Otherwise end your turn.';
const TOO_LATE = 'You have called `finalize`, so this call was not made. End your turn.';
const PAUSED = 'The turn is paused. The next message says what became of this call.';

/** Keeps an agent's calls of Heddle's tools waiting while the engine makes them. */
export class Switchboard {
  finalize: CallPart | undefined;
  private queue: CallPart[] = [];
  private paused = false;
  private told = new Map<string, Answer>();
  private readonly waiting = new Map<string, (answer: Answer) => void>();

  get hasCalls(): boolean {
    return this.queue.length > 0;
  }

  /** A prompt begins, which gives these results in words. An agent that asks for one all the same gets it, once. */
  begin(answered: Answered[]): void {
    this.told = new Map(answered.map(({ call, result }) => [digest([call.name, call.args]), result]));
    [this.finalize, this.paused] = [undefined, false];
  }

  async receive(name: string, args: Json): Promise<Answer> {
    if (this.paused) return { text: PAUSED, isError: true };
    const call: CallPart = { type: 'call', id: `call_${randomUUID().slice(0, 8)}`, name, args };
    if (name === FINALIZE) {
      this.finalize = call;
      return { text: RECEIVED, isError: false };
    }
    if (this.finalize) return { text: TOO_LATE, isError: true };
    const known = this.told.get(digest([name, args]));
    if (known && this.told.delete(digest([name, args]))) return known;
    this.queue.push(call);
    return new Promise((answer) => this.waiting.set(call.id, answer));
  }

  take(): CallPart[] {
    return this.queue.splice(0);
  }

  answer(answered: Answered[]): void {
    for (const { result } of answered) {
      this.waiting.get(result.id)?.(result);
      this.waiting.delete(result.id);
    }
  }

  pause(): void {
    [this.paused, this.queue] = [true, []];
    for (const answer of this.waiting.values()) answer({ text: PAUSED, isError: false });
    this.waiting.clear();
  }
}
