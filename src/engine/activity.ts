import { unlessAborted } from './abort.ts';
import type { Claim } from './slots.ts';

interface Options {
  /** Given up while it is idle, and taken again before its next effect. */
  slots?: Claim[];
  onChange?(busy: boolean): void;
}

/**
 * A strand of a run. It is idle when all that it waits for is a person. That one fact parks the run, frees
 * concurrency slots and stops the clocks of time limits, so no kind of step has to know about holds.
 */
export class Activity {
  busy = true;
  readonly #parent: Activity | undefined;
  readonly #options: Options;
  #working = 0;
  #waiting = 0;
  #lent = 0;

  constructor(parent: Activity | undefined, options: Options) {
    this.#parent = parent;
    this.#options = options;
  }

  async child<T>(options: Options, body: (activity: Activity) => Promise<T>): Promise<T> {
    const child = new Activity(this, options);
    this.#change(1, 1);
    try {
      return await body(child);
    } finally {
      child.#giveSlots();
      this.#change(child.busy ? -1 : 0, -1);
    }
  }

  /** Waits for a person. */
  async idle<T>(decision: Promise<T>): Promise<T> {
    this.#change(0, 1);
    try {
      return await decision;
    } finally {
      this.#change(0, -1);
    }
  }

  /** Keeps it busy, whatever else it waits for, with its own slots and those of the strands above it. */
  async work<T>(signal: AbortSignal, body: () => Promise<T>): Promise<T> {
    this.#change(1, 0);
    try {
      for (let queued = this.#takeSlots(); queued; queued = this.#takeSlots()) await unlessAborted(queued, signal);
      return await body();
    } finally {
      this.#change(-1, 0);
    }
  }

  /** Does without its slots for a while, because what it calls may need them. */
  async lend<T>(body: () => Promise<T>): Promise<T> {
    this.#lent += 1;
    this.#giveSlots();
    try {
      return await body();
    } finally {
      this.#lent -= 1;
    }
  }

  /** Outermost first, and no further than the first that is not free, so that no two strands wait for each other. */
  #takeSlots(): Promise<void> | undefined {
    let queued = this.#parent ? this.#parent.#takeSlots() : undefined;
    if (this.#lent === 0) for (const slot of this.#options.slots ?? []) queued ??= slot.take();
    return queued;
  }

  #giveSlots(): void {
    for (const slot of this.#options.slots ?? []) slot.give();
  }

  #change(working: number, waiting: number): void {
    this.#working += working;
    this.#waiting += waiting;
    const busy = this.#waiting === 0 || this.#working > 0;
    if (busy === this.busy) return;
    this.busy = busy;
    if (!busy) this.#giveSlots();
    this.#options.onChange?.(busy);
    if (this.#parent) this.#parent.#change(busy ? 1 : -1, 0);
  }
}
