import type { JournalEntry } from '../journal/events.ts';
import type { Seal } from '../journal/records.ts';
import type { RunSummary } from '../journal/views.ts';
import { HeddleError } from '../program/errors.ts';
import type { Program } from '../program/program.ts';
import type { Json } from '../schema/json.ts';
import { restore, stowWhole } from './blobs.ts';
import { type Db, openDatabase } from './database.ts';
import { guarded } from './faults.ts';
import { land, takeOff } from './flights.ts';
import { isOwned, leasing, type Use } from './leases.ts';
import { readPage, readSnapshot } from './runs.ts';
import type { Store } from './store.ts';

/** The runs of one machine, in `home`. Nothing is opened or created until it is first used. */
export function openStore(home: string): Store {
  let opened: Db | undefined;
  const use: Use = async (work) => guarded(home, () => work((opened ??= openDatabase(home))));
  const read: Use = (work) => use((db) => db.read(() => work(db)));
  const write: Use = (work) => use((db) => db.write(() => work(db)));
  /** `sql` selects one column of stowed JSON, as `json`. */
  const values = <T>(sql: string, key: string | object): Promise<T[]> =>
    read((db) => db.all<{ json: string }>(sql, key).map(({ json }) => JSON.parse(restore(db, json)) as T));
  const fieldOf = async <T>(run: string, field: 'summary' | 'program' | 'seal'): Promise<T | undefined> =>
    (await values<T>(`SELECT ${field} AS json FROM runs WHERE run = ? AND json IS NOT NULL`, run))[0];
  const leases = leasing(home, use);

  return {
    ...leases,
    owned: async (run) => guarded(home, () => isOwned(home, run)),

    find: (prefix) =>
      use((db) => {
        const sql = 'SELECT run FROM runs WHERE run >= ? AND run < ? ORDER BY run';
        return db.all<{ run: string }>(sql, prefix, `${prefix}\u{10ffff}`).map(({ run }) => run);
      }),
    list: (project, { limit, before, statuses } = { limit: -1 }) =>
      values<RunSummary>(
        `SELECT summary AS json FROM runs WHERE project = @project AND json IS NOT NULL
           AND number < coalesce((SELECT number FROM runs WHERE run = @before), 1 << 32)
           AND (@statuses IS NULL OR instr(@statuses, status)) ORDER BY number DESC LIMIT @limit`,
        { project, limit, before: before ?? null, statuses: statuses?.join() ?? null },
      ),
    summary: (run) => fieldOf<RunSummary>(run, 'summary'),
    seal: (run) => fieldOf<Seal>(run, 'seal'),
    async program(run): Promise<Program> {
      const program = await fieldOf<Program>(run, 'program');
      if (!program) throw new HeddleError('RUN-011', `There is no run ${run}. "heddle runs" lists them.`);
      return program;
    },
    snapshot: (run) => use((db) => readSnapshot(db, run)),
    async *entries(run, afterSeq = 0): AsyncIterable<JournalEntry[]> {
      for (let after = afterSeq; ; ) {
        const { entries, last } = await read((db) => readPage(db, run, after));
        if (entries.length === 0) return;
        yield entries;
        after = last;
      }
    },

    post: (run, request) =>
      write((db) => {
        const sql = 'INSERT INTO letters (run, request) VALUES (?, ?)';
        return Number(db.run(sql, run, JSON.stringify(request)).lastInsertRowid);
      }),
    pending: (run, id) => use((db) => db.get('SELECT 1 FROM letters WHERE id = ? AND run = ?', id, run) !== undefined),

    takeOff: (flight) => write((db) => takeOff(db, flight, (run) => isOwned(home, run))),
    land: (flight) => write((db) => land(db, flight)),

    cached: async (key) => (await values<Json>('SELECT value AS json FROM cache WHERE key = ?', key))[0],
    cache: (key, value, run) =>
      write((db) => {
        db.run('INSERT OR REPLACE INTO cache VALUES (?, ?, ?)', key, run, stowWhole(db, run, JSON.stringify(value)));
      }),

    close(): void {
      opened?.close();
      opened = undefined;
      leases.close();
    },
  };
}
