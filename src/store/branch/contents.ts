import type { Batch, Request } from '../../journal/records.ts';
import { isFinished } from '../../journal/state.ts';
import type { Program } from '../../program/program.ts';
import type { Json } from '../../schema/json.ts';
import type { Flight } from '../store.ts';

type Entries = { json: string; hash: string }[];

export type Change =
  | { type: 'create'; run: string; project: string; program: Program }
  | ({ type: 'append'; run: string; entries: Entries } & Omit<Batch, 'entries'>)
  /** With no `owner`, the run's lease is free. */
  | { type: 'own'; run: string; owner?: string }
  | { type: 'post'; run: string; id: number; request: Request }
  | { type: 'take-off' | 'land'; flight: Flight }
  | { type: 'cache'; run: string; key: string; value: Json }
  | { type: 'remove'; run: string }
  /** With no `value`, the note is dropped. */
  | { type: 'note'; key: string; value?: unknown }
  /** The record's attachment is one more of this run's. */
  | { type: 'attach'; run: string };

/** One push. */
export interface Entry {
  /** The process that wrote it, which counts as alive until `until`. */
  by: string;
  until: number;
  /** It has the whole branch to itself. */
  alone: boolean;
  changes: Change[];
}

export interface StoredRun extends Pick<Batch, 'summary' | 'snapshot' | 'seal'> {
  project: string;
  program: Program;
  entries: Entries;
  /** The records that have them, oldest first. */
  attachments: number[];
}

/** What a branch's records add up to. */
export interface Contents {
  /** Oldest first. */
  runs: Map<string, StoredRun>;
  owners: Map<string, string>;
  processes: Map<string, Pick<Entry, 'until' | 'alone'>>;
  letters: Map<number, { run: string; request: Request }>;
  lastLetter: number;
  flights: Flight[];
  cache: Map<string, { run: string; value: Json }>;
  notes: Map<string, unknown>;
}

export function noContents(): Contents {
  const maps = { runs: new Map(), owners: new Map(), processes: new Map(), letters: new Map() };
  return { ...maps, lastLetter: 0, flights: [], cache: new Map(), notes: new Map() };
}

function append(contents: Contents, change: Change & { type: 'append' }): void {
  const { run, entries, handled = [], summary } = change;
  const stored = contents.runs.get(run) as StoredRun;
  for (const entry of entries) stored.entries.push(entry);
  stored.summary = summary ?? stored.summary;
  stored.snapshot = change.snapshot ?? stored.snapshot;
  stored.seal = change.seal ?? stored.seal;
  for (const id of handled) contents.letters.delete(id);
  if (summary && isFinished(summary.status)) ground(contents, run);
}

function ground(contents: Contents, run: string): void {
  contents.flights = contents.flights.filter((flight) => flight.run !== run);
}

function fly(contents: Contents, { type, flight }: Change & { flight: Flight }): void {
  const others = contents.flights.filter(
    ({ run, implementation }) => run !== flight.run || implementation !== flight.implementation,
  );
  contents.flights = type === 'land' ? others : [...others, flight];
}

function remove(contents: Contents, run: string): void {
  contents.runs.delete(run);
  ground(contents, run);
  for (const map of [contents.letters, contents.cache] as Map<unknown, { run: string }>[]) {
    for (const [key, value] of map) if (value.run === run) map.delete(key);
  }
}

function set<T>(map: Map<string, T>, key: string, value: T | undefined): void {
  if (value === undefined) map.delete(key);
  else map.set(key, value);
}

/** `index` is that of the record that has the change, or will have it. */
export function applyChange(contents: Contents, change: Change, index: number): void {
  switch (change.type) {
    case 'create':
      return set(contents.runs, change.run, {
        project: change.project,
        program: change.program,
        entries: [],
        attachments: [],
      });
    case 'append':
      return append(contents, change);
    case 'own':
      return set(contents.owners, change.run, change.owner);
    case 'post':
      contents.lastLetter = change.id;
      return void contents.letters.set(change.id, change);
    case 'take-off':
    case 'land':
      return fly(contents, change);
    case 'cache':
      return set(contents.cache, change.key, change);
    case 'remove':
      return remove(contents, change.run);
    case 'note':
      return set(contents.notes, change.key, change.value);
    case 'attach':
      return void contents.runs.get(change.run)?.attachments.push(index);
  }
}
