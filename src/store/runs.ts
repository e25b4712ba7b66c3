import type { JournalEntry, RunEvent } from '../journal/events.ts';
import type { Batch, Snapshot } from '../journal/records.ts';
import { isFinished } from '../journal/state.ts';
import { sha256 } from '../program/digest.ts';
import { HeddleError } from '../program/errors.ts';
import { dropBlobs, restore, stow, stower, stowWhole } from './blobs.ts';
import type { Db } from './database.ts';
import type { Store } from './store.ts';

const HASH_CHARACTERS = 64;
const PAGE_EVENTS = 500;
const PAGE_CHARACTERS = 1 << 20;
/** The events of the run `@number` that come after the seq `@after`. */
const EVENTS = 'events WHERE id > (@number << 32) + CAST(@after AS INTEGER) AND id < (@number + 1) << 32';
const LAST_SEQ = `SELECT id & 0xffffffff AS seq FROM ${EVENTS} ORDER BY id DESC LIMIT 1`;
const ROWS_AT_ONCE = 32;
// The whole transaction is given up after a fault, so FAIL spares SQLite a journal for the statement alone.
const INSERT_EVENT = 'INSERT OR FAIL INTO events VALUES ((? << 32) | ?, ?, ?)';
const INSERT_EVENTS = INSERT_EVENT + ', ((? << 32) | ?, ?, ?)'.repeat(ROWS_AT_ONCE - 1);

export type NewRun = Parameters<Store['create']>[0];

export function numberOf(db: Db, run: string): number | undefined {
  return db.get<{ number: number }>('SELECT number FROM runs WHERE run = ?', run)?.number;
}

export function insertRun(db: Db, { run, project, planId, program }: NewRun): number {
  const sql = 'INSERT INTO runs (run, project, plan_id, program) VALUES (?, ?, ?, ?)';
  return Number(db.run(sql, run, project, planId, stowWhole(db, run, JSON.stringify(program))).lastInsertRowid);
}

function appendEntries(db: Db, run: string, number: number, entries: Batch['entries']): void {
  let last = db.get<{ seq: number }>(LAST_SEQ, { number, after: 0 })?.seq ?? 0;
  const stowed = stower(db, run);
  for (let from = 0; from < entries.length; ) {
    const rows = entries.length - from >= ROWS_AT_ONCE ? ROWS_AT_ONCE : 1;
    const values: unknown[] = [];
    for (const { event, json, hash } of entries.slice(from, (from += rows))) {
      if (event.seq !== ++last) {
        throw new HeddleError('STORE-001', `Event ${event.seq} of the run ${run} is out of turn: ${last} is next.`);
      }
      values.push(number, last, hash, stowed(json));
    }
    db.run(rows === 1 ? INSERT_EVENT : INSERT_EVENTS, values);
  }
}

export function appendBatch(db: Db, run: string, number: number, batch: Batch): void {
  const { entries, snapshot, summary, seal, handled = [] } = batch;
  appendEntries(db, run, number, entries);
  if (snapshot) {
    const { seq, state } = snapshot;
    db.run('INSERT OR REPLACE INTO snapshots VALUES (?, ?, ?)', number, seq, sha256(state) + state);
  }
  if (summary) {
    const sql = 'UPDATE runs SET status = ?, summary = ? WHERE number = ?';
    db.run(sql, summary.status, stow(db, run, JSON.stringify(summary)), number);
    if (isFinished(summary.status)) db.run('DELETE FROM flights WHERE run = ?', run);
  }
  if (seal) db.run('UPDATE runs SET seal = ? WHERE number = ?', JSON.stringify(seal), number);
  for (const id of handled) db.run('DELETE FROM letters WHERE id = ? AND run = ?', id, run);
}

/** Its hash stands before it. One that does not match is passed over, since the events give the same state. */
export function readSnapshot(db: Db, run: string): Snapshot | undefined {
  const row = db.get<Snapshot>('SELECT seq, state FROM snapshots JOIN runs USING (number) WHERE run = ?', run);
  if (typeof row?.state !== 'string') return undefined;
  const state = row.state.slice(HASH_CHARACTERS);
  return row.state.startsWith(sha256(state)) ? { seq: row.seq, state } : undefined;
}

/** `last` is where the next page goes on. An empty page is the end. */
export function readPage(db: Db, run: string, after: number): { entries: JournalEntry[]; last: number } {
  const rows = db.all<{ seq: number; hash: string; event: string }>(
    `SELECT id & 0xffffffff AS seq, hash, event FROM ${EVENTS} ORDER BY id LIMIT ${PAGE_EVENTS}`,
    { number: numberOf(db, run) ?? null, after },
  );
  const entries: JournalEntry[] = [];
  let characters = 0;
  for (const { hash, event } of rows) {
    const json = restore(db, event);
    entries.push({ event: JSON.parse(json) as RunEvent, hash });
    characters += json.length;
    if (characters > PAGE_CHARACTERS) break;
  }
  return { entries, last: rows[entries.length - 1]?.seq ?? after };
}

export function deleteRun(db: Db, run: string): void {
  const number = numberOf(db, run) ?? null;
  db.run(`DELETE FROM ${EVENTS}`, { number, after: 0 });
  db.run('DELETE FROM snapshots WHERE number = ?', number);
  for (const table of ['letters', 'flights', 'cache', 'runs']) db.run(`DELETE FROM ${table} WHERE run = ?`, run);
  dropBlobs(db, run);
  db.shrink();
}
