import type { Budget } from '../program/budget.ts';
import type { Decision, JournalEntry, Receipt } from './events.ts';
import type { RunSummary } from './views.ts';

/** The signed root of a finished run. */
export interface Seal {
  run: string;
  status: 'succeeded' | 'failed' | 'cancelled';
  /** How many events the run has. */
  events: number;
  /** The root frame's receipt. Its chain head covers the last `run.stopped`. */
  receipt: Receipt;
  /** An Ed25519 public key. */
  signer: string;
  signature: string;
}

/** What another process asks of the one that drives a run. */
export type Request =
  | { type: 'decide'; address: string; key: string; decision: Decision }
  | { type: 'resume'; by: string; feedback?: string; budget?: Budget; keepHolds?: boolean }
  | { type: 'steer'; address: string; text: string; by: string }
  /** Ctrl-C, for a run on a cluster. */
  | { type: 'pause' }
  | { type: 'cancel'; by: string };

export interface Letter {
  id: number;
  request: Request;
}

/** The state after the event `seq`, as JSON, so that a resume reads only what follows. */
export interface Snapshot {
  seq: number;
  state: string;
}

/** One commit: all of it is synced to disk, or none of it. */
export interface Batch {
  /** `json` is the event as it was hashed. A run's first `seq` is 1. */
  entries: (JournalEntry & { json: string })[];
  /** Replaces the one before. */
  snapshot?: Snapshot;
  /** Replaces the one before. It comes with a run's first batch, and whenever its status changes. */
  summary?: RunSummary;
  /** Replaces the one before. */
  seal?: Seal;
  /** The letters that these entries answer, which leave the inbox. */
  handled?: number[];
}

/** For a process that cannot stay. The run stops once nothing else is at work, and says when to take it up again. */
export interface Parking {
  /** The longest `wait` that is worth staying for. */
  waitMs: number;
  /** Asked before each step. Once it says yes, the steps in flight finish and no other starts. */
  isDue(): boolean;
}
