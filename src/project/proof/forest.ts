import { addLeaf, emptyFrontier, link, receiptDigest, rootOf } from '../../journal/chain.ts';
import type { Receipt } from '../../journal/events.ts';
import type { Chain } from '../../journal/state.ts';
import { parseEventLine } from './shapes.ts';
import { EVENT_OPENING, eventLine } from './trace.ts';

/** What is wrong with a line of a trace. */
export interface Flaw {
  line: number;
  problem: string;
}

interface Followed extends Chain {
  /** The first line since the frame's last receipt. */
  uncovered?: number;
}

function named(frame: string): string {
  return frame ? `the frame ${frame}` : 'the root frame';
}

/** Follows the chains of a trace line by line. It remembers only the frames that may yet go on. */
export class Forest {
  events = 0;
  frames = 1;
  readonly #chains = new Map<string, Followed>();

  /** Takes the next event's line. */
  follow(text: string): Flaw | undefined {
    const line = this.events + 1;
    const entry = parseEventLine(text);
    if (!entry) return { line, problem: 'it is not an event of a trace, so it was changed or added' };
    const { event, hash } = entry;
    if (event.seq !== line) {
      const how = event.seq > line ? 'dropped, moved or changed' : 'added, moved or changed';
      return { line, problem: `it has event ${event.seq} where event ${line} belongs, so a line was ${how}` };
    }
    const chain = this.#chains.get(event.frame) ?? { head: '', children: emptyFrontier() };
    const json = text.slice(EVENT_OPENING.length, text.lastIndexOf(',"hash":'));
    if (text !== eventLine(json, link(chain.head, json))) {
      return { line, problem: `its hash does not follow in the chain of ${named(event.frame)}, so it was changed` };
    }
    if (event.type === 'frame.returned') {
      const flaw = this.#cover(event.receipt, line);
      if (flaw) return flaw;
      addLeaf(chain.children, receiptDigest(event.receipt));
    }
    if (event.type === 'frame.started' && event.frame) this.frames += 1;
    chain.head = hash;
    chain.uncovered ??= line;
    this.#chains.set(event.frame, chain);
    this.events = line;
    return undefined;
  }

  /** Takes the signed receipt of the root, from which receipts have to lead to every event. */
  close(root: Receipt): Flaw | undefined {
    const flaw = this.#cover(root, this.events + 1);
    if (flaw) return flaw;
    for (const [frame, { uncovered }] of this.#chains) {
      if (uncovered) return { line: uncovered, problem: `no receipt covers this event of ${named(frame)}` };
    }
    return undefined;
  }

  #cover(receipt: Receipt, line: number): Flaw | undefined {
    const chain = this.#chains.get(receipt.frame);
    if (!chain || chain.head !== receipt.chain_head || rootOf(chain.children) !== receipt.children) {
      return { line, problem: `its receipt does not fit the events of ${named(receipt.frame)}, so those were changed` };
    }
    chain.uncovered = undefined;
    // Any other frame may be retried.
    if (receipt.outcome === 'succeeded') this.#chains.delete(receipt.frame);
    return undefined;
  }
}
