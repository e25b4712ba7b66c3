import { link } from '../journal/chain.ts';
import type { EventBody, RunEvent } from '../journal/events.ts';
import { apply } from '../journal/fold.ts';
import type { Batch } from '../journal/records.ts';
import type { RunState } from '../journal/state.ts';
import { summarise } from '../journal/summary.ts';
import type { Host } from './host.ts';

/** A snapshot is due after this much of the journal, or twice the last snapshot, so its cost per step stays flat. */
const SNAPSHOT_CHARACTERS = 1 << 20;

/** What an event counts for. A large value is quick to read again, and a snapshot would only store it once more. */
function weightOf(json: string): number {
  return Math.min(json.length, 1024 + json.length / 32);
}

/** The longest string is twice this, and a store needs some room. */
const LONGEST_SNAPSHOT = 1 << 28;

/** A run whose values are too large for one does without, and is resumed from its events. */
function snapshotOf(state: RunState): Batch['snapshot'] {
  try {
    const json = JSON.stringify(state);
    return json.length > LONGEST_SNAPSHOT ? undefined : { seq: state.seq, state: json };
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** Appends a run's events. All that is emitted in one turn of the event loop shares one synced commit. */
export class Recorder {
  readonly #state: RunState;
  readonly #host: Host;
  readonly #onFault: (error: unknown) => void;
  #batch: Batch = { entries: [] };
  #committed: Promise<void> = Promise.resolve();
  #scheduled = false;
  #abandoned: { fault: unknown } | undefined;
  #status: string | undefined;
  #untilSnapshot = SNAPSHOT_CHARACTERS;

  constructor(state: RunState, host: Host, onFault: (error: unknown) => void) {
    this.#state = state;
    this.#host = host;
    this.#onFault = onFault;
  }

  /** How many events wait for the next commit. */
  get backlog(): number {
    return this.#batch.entries.length;
  }

  emit(frame: string, body: EventBody): void {
    const state = this.#state;
    const event: RunEvent = { seq: state.seq + 1, at: Date.now(), frame, ...body };
    const json = JSON.stringify(event);
    const entry = { event, json, hash: link(state.chains[frame]?.head ?? '', json) };
    apply(state, entry);
    this.#untilSnapshot -= weightOf(json);
    this.#batch.entries.push(entry);
    this.#schedule();
  }

  /** Adds to the next commit. */
  attach(more: Pick<Batch, 'seal' | 'handled'>): void {
    const handled = [...(this.#batch.handled ?? []), ...(more.handled ?? [])];
    this.#batch = { ...this.#batch, ...more, handled };
    this.#schedule();
  }

  /** Nothing more is committed, not even what has been emitted. */
  abandon(fault: unknown): void {
    this.#abandoned = { fault };
  }

  /** Resolves once all that has been emitted is on disk. After a fault of the store, it always rejects. */
  sync(): Promise<void> {
    return this.#committed;
  }

  #schedule(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    const turn = new Promise((next) => setImmediate(next));
    this.#committed = Promise.all([this.#committed, turn]).then(() => this.#commit());
    this.#committed.catch(this.#onFault);
  }

  async #commit(): Promise<void> {
    if (this.#abandoned) throw this.#abandoned.fault;
    const state = this.#state;
    const batch = this.#batch;
    this.#batch = { entries: [] };
    this.#scheduled = false;
    if (state.status !== this.#status) batch.summary = summarise(state);
    this.#status = state.status;
    const mayResume = state.status !== 'succeeded' && state.status !== 'cancelled';
    if (state.status === 'running' ? this.#untilSnapshot <= 0 : mayResume) {
      batch.snapshot = snapshotOf(state);
      this.#untilSnapshot = Math.max(SNAPSHOT_CHARACTERS, 2 * (batch.snapshot?.state.length ?? LONGEST_SNAPSHOT));
    }
    try {
      await this.#host.append(batch);
    } catch (error) {
      // The run halts before anyone who waits for this commit can take the fault for a step's failure.
      this.#onFault(error);
      throw error;
    }
    for (const { event } of batch.entries) this.#host.onEvent?.(event);
  }
}
