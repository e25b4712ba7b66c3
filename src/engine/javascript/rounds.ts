import { unlessAborted } from '../abort.ts';
import { note } from '../effects.ts';
import type { Visit } from '../run.ts';
import type { Allowance, Settlement } from './machine.ts';

type Round = { ids: number[]; allowance: Allowance };

function allowanceOf({ accounts }: Visit): Allowance {
  const tokensOf = (account: (typeof accounts)[number]): number => account.budget().tokens ?? Infinity;
  const tightest = accounts.reduce((a, b) => (tokensOf(b) < tokensOf(a) ? b : a));
  return { total: tightest.budget().tokens ?? null, spent: tightest.spent.output_tokens };
}

/** Hands a script the calls that have settled, a round at a time. Each round is recorded, so a replay has the same. */
export class Rounds {
  readonly #visit: Visit;
  readonly #ranks: Map<number, number>;
  readonly #open = new Map<number, Promise<void>>();
  readonly #settled = new Map<number, Settlement>();
  #count = 0;
  #wake: (() => void) | undefined;

  constructor(visit: Visit, ranks: Map<number, number>) {
    this.#visit = visit;
    this.#ranks = ranks;
  }

  /** Whether the script has a call that it has not had the answer to. */
  get isOwed(): boolean {
    return this.#open.size > 0;
  }

  /** Whatever makes a call throw has aborted the signal as well. */
  add(id: number, call: Promise<Settlement>): void {
    const settle = (settlement: Settlement): void => {
      this.#settled.set(id, settlement);
      this.#wake?.();
    };
    this.#open.set(
      id,
      call.then(settle, () => {}),
    );
  }

  /** The first round is empty, and starts the script. */
  async next(): Promise<{ settlements: Settlement[]; allowance: Allowance }> {
    const visit = this.#visit;
    const key = `round:${this.#count++}`;
    const due = (visit.node.effects[key]?.outcome?.value as Round | undefined)?.ids ?? this.#earliest();
    if (due) await Promise.all(due.flatMap((id) => this.#open.get(id) ?? []));
    else if (this.isOwed && this.#settled.size === 0) {
      await unlessAborted(new Promise<void>((wake) => (this.#wake = wake)), visit.signal);
    }
    visit.signal.throwIfAborted();
    const { ids, allowance } = note(visit, key, () => ({
      ids: due ?? [...this.#settled.keys()],
      allowance: allowanceOf(visit),
    }));
    const settlements = ids.flatMap((id) => this.#settled.get(id) ?? []);
    for (const id of ids) for (const calls of [this.#open, this.#settled, this.#ranks]) calls.delete(id);
    return { settlements, allowance };
  }

  /** Calls that were made before settle as they did then, so that what a script builds from their order is not new. */
  #earliest(): number[] | undefined {
    let first: [id: number, rank: number] | undefined;
    for (const entry of this.#ranks) if (!first || entry[1] < first[1]) first = entry;
    return first && [first[0]];
  }

  /** Resolves once no call is in flight. */
  async drain(): Promise<void> {
    await Promise.all(this.#open.values());
  }
}
