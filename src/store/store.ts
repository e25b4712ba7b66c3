import type { JournalEntry, RunStatus } from '../journal/events.ts';
import type { Batch, Letter, Request, Seal, Snapshot } from '../journal/records.ts';
import type { RunSummary } from '../journal/views.ts';
import type { Program } from '../program/program.ts';
import type { Json } from '../schema/json.ts';

/** The right to append to one run. It ends with `release`, or at once when its process dies. */
export interface Lease {
  /** Refused unless the batch starts right after the run's last event. */
  append(batch: Batch): Promise<void>;
  /** Oldest first. */
  inbox(): Promise<Letter[]>;
  release(): Promise<void>;
}

/** One implementation of a workflow, in flight in one execution context. */
export interface Flight {
  context: string;
  workflow: string;
  implementation: string;
  run: string;
}

/** The newest `limit` runs that are older than the run `before`, and are stored with one of `statuses`. */
interface RunPage {
  limit: number;
  before?: string;
  statuses?: RunStatus[];
}

/** Where runs are kept. A fault of the disk or the database is thrown as `STORE-001`, and has changed nothing. */
export interface Store {
  /** The run and its program come into being with the first `append`, in the same commit. */
  create(run: { run: string; project: string; planId: string; program: Program }): Promise<Lease>;
  /** There is none to be had while a live process holds one. */
  claim(run: string): Promise<Lease | undefined>;
  /** A live process holds the lease. Asking never makes another's `claim` fail. */
  owned(run: string): Promise<boolean>;

  /** The ids that start with `prefix`, in any project. */
  find(prefix: string): Promise<string[]>;
  /** The stored summaries of one project, newest first. */
  list(project: string, page?: RunPage): Promise<RunSummary[]>;
  summary(run: string): Promise<RunSummary | undefined>;
  program(run: string): Promise<Program>;
  snapshot(run: string): Promise<Snapshot | undefined>;
  seal(run: string): Promise<Seal | undefined>;
  /** In pages, so that memory does not grow with the run. Each event's JSON is exactly what was appended. */
  entries(run: string, afterSeq?: number): AsyncIterable<JournalEntry[]>;

  /** Leaves a request for whoever drives the run, and gives the letter's id. */
  post(run: string, request: Request): Promise<number>;
  /** The letter is still in the inbox. */
  pending(run: string, id: number): Promise<boolean>;

  /**
   * Records a flight, unless a run that is held or has a live owner has another implementation of that workflow in
   * flight in that context: then it gives that flight. Of two processes that race, one wins.
   */
  takeOff(flight: Flight): Promise<Flight | undefined>;
  land(flight: Flight): Promise<void>;

  cached(key: string): Promise<Json | undefined>;
  /** The entry goes when `run` is removed. */
  cache(key: string, value: Json, run: string): Promise<void>;

  /** Removes a run that nobody holds, with its folder, and says whether it did. */
  remove(run: string): Promise<boolean>;
  close(): void;
}
