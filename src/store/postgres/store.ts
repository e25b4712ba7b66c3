import type { Seal, Snapshot } from '../../journal/records.ts';
import type { RunSummary } from '../../journal/views.ts';
import { HeddleError } from '../../program/errors.ts';
import type { Program } from '../../program/program.ts';
import type { Json } from '../../schema/json.ts';
import type { Store } from '../store.ts';
import type { Postgres } from './connection.ts';
import { entriesOf, NUMBER, paperOf } from './events.ts';
import { flying } from './flights.ts';
import { IS_LEASED, type Leases, leasing } from './leases.ts';

export type PostgresStore = Omit<Store, 'create' | 'claim' | 'find'> &
  Pick<Leases, 'create' | 'claim'> & { find(prefix: string, project?: string): Promise<string[]> };

/** The leases that closed stores are still giving back. A claim in this process waits for them. */
let farewells: Promise<unknown> = Promise.resolve();

const LIST = `SELECT text FROM heddle.runs JOIN heddle.papers USING (number)
  WHERE project = $1 AND name = 'summary' AND ($3::text[] IS NULL OR status = ANY($3))
    AND number < coalesce((SELECT number FROM heddle.runs WHERE run = $2), 1::bigint << 62)
  ORDER BY number DESC LIMIT $4`;

const REMOVE = `WITH gone AS (DELETE FROM heddle.runs WHERE run = $1 AND NOT ${IS_LEASED} RETURNING number),
  events AS (DELETE FROM heddle.events USING gone WHERE events.number = gone.number),
  flights AS (DELETE FROM heddle.flights USING gone WHERE run = $1)
  SELECT 1 FROM gone`;

function noSuchRun(run: string): HeddleError {
  return new HeddleError('RUN-011', `There is no run ${run}. "heddle runs" lists them.`);
}

/** The runs of a cluster. Closing it ends the connection. */
export function postgresStore(postgres: Postgres, leaseMs: number): PostgresStore {
  const { query, once } = postgres;
  const leases = leasing(postgres, leaseMs);
  const exists = async (sql: string, ...values: unknown[]): Promise<boolean> =>
    (await query(sql, ...values)).length > 0;
  const parsed = async <T>(run: string, name: string): Promise<T | undefined> => {
    const text = await paperOf(query, run, name);
    return text === undefined ? undefined : (JSON.parse(text) as T);
  };
  let isClosed = false;
  return {
    ...flying(postgres),
    create: (fresh) => leases.create(fresh),
    claim: (run) => farewells.then(() => leases.claim(run)),
    owned: (run) => exists(`SELECT FROM heddle.runs WHERE run = $1 AND ${IS_LEASED}`, run),

    async find(prefix, project) {
      const sql = `SELECT run FROM heddle.runs
        WHERE run >= $1 AND run < $2 AND seq > 0 AND project = coalesce($3, project) ORDER BY run`;
      const rows = prefix.includes('\0')
        ? []
        : await query<{ run: string }>(sql, prefix, `${prefix}\u{10ffff}`, project);
      return rows.map(({ run }) => run);
    },
    async list(project, page) {
      const limit = Number.isFinite(page?.limit) ? page?.limit : undefined;
      const rows = await query<{ text: string }>(LIST, project, page?.before, page?.statuses, limit);
      return rows.map(({ text }) => JSON.parse(text) as RunSummary);
    },
    summary: (run) => parsed<RunSummary>(run, 'summary'),
    snapshot: (run) => parsed<Snapshot>(run, 'snapshot'),
    seal: (run) => parsed<Seal>(run, 'seal'),
    program: async (run) => (await parsed<Program>(run, 'program')) ?? Promise.reject(noSuchRun(run)),
    entries: (run, afterSeq) => entriesOf(query, run, afterSeq),

    async post(run, request) {
      const sql = `INSERT INTO heddle.letters (number, type, request)
        SELECT number, $2, $3 FROM heddle.runs WHERE run = $1 RETURNING id`;
      const [letter] = await once<{ id: string }>(sql, run, request.type, JSON.stringify(request));
      if (!letter) throw noSuchRun(run);
      return Number(letter.id);
    },
    pending: (run, id) => exists(`SELECT FROM heddle.letters WHERE number = ${NUMBER} AND id = $2`, run, id),

    async cached(key) {
      const [row] = await query<{ value: string }>('SELECT value FROM heddle.cache WHERE key = $1', key);
      return row && (JSON.parse(row.value) as Json);
    },
    async cache(key, value, run) {
      const sql = `INSERT INTO heddle.cache SELECT $2, number, $3 FROM heddle.runs WHERE run = $1
        ON CONFLICT (key) DO UPDATE SET number = excluded.number, value = excluded.value`;
      await query(sql, run, key, JSON.stringify(value));
    },

    remove: (run) => exists(REMOVE, run),
    close(): void {
      if (isClosed) return;
      isClosed = true;
      const released = leases.releaseAll();
      farewells = Promise.all([farewells, released]).then(() => {});
      released.then(() => postgres.end()).catch(() => {});
    },
  };
}
