import { randomUUID } from 'node:crypto';
import type { Letter, Request } from '../../journal/records.ts';
import { HeddleError } from '../../program/errors.ts';
import type { NewRun } from '../runs.ts';
import type { Lease } from '../store.ts';
import { append, type ClusterBatch } from './appending.ts';
import type { Postgres } from './connection.ts';
import { NUMBER } from './events.ts';
import { fromNow, keepUp } from './tenure.ts';

/** Nobody can see a process on another machine die, so this lease lapses unless it is renewed. */
export interface TimedLease extends Lease {
  id: string;
  /** Stop the work. What it appends from now on is stored only if nobody else has claimed the run. */
  lapsed: AbortSignal;
  append(batch: ClusterBatch): Promise<void>;
}

export interface Leases {
  create(run: NewRun): Promise<TimedLease>;
  claim(run: string): Promise<TimedLease | undefined>;
  releaseAll(): Promise<unknown>;
}

/** Of a row of `runs`. */
export const IS_LEASED = 'coalesce(lease_until > now(), false)';

const RELEASE = `WITH unborn AS (DELETE FROM heddle.runs WHERE run = $1 AND lease = $2 AND seq = 0)
  UPDATE heddle.runs SET lease = NULL, lease_until = NULL WHERE run = $1 AND lease = $2 AND seq > 0`;

export function leasing({ query, once }: Postgres, leaseMs: number): Leases {
  const held = new Set<TimedLease>();

  /** `sql` takes the run, the lease and its length first, and gives a row if the lease was granted. */
  async function take(sql: string, run: string, fresh?: NewRun): Promise<TimedLease | undefined> {
    const [id, asked] = [randomUUID(), performance.now()];
    if ((await query(sql, run, id, leaseMs, ...(fresh ? [fresh.project] : []))).length === 0) return undefined;
    const renewal = `UPDATE heddle.runs SET lease_until = ${fromNow('$3')} WHERE run = $1 AND lease = $2 RETURNING 1`;
    const tenure = keepUp(asked, leaseMs, async () => (await once(renewal, run, id, leaseMs)).length > 0);
    let program = fresh?.program;
    let turn = 0;
    let reading: Promise<Letter[]> | undefined;
    const read = async (): Promise<Letter[]> => {
      const letters = `SELECT id, request FROM heddle.letters WHERE number = ${NUMBER} ORDER BY id`;
      const rows = await query<{ id: string; request: string }>(letters, run);
      return rows.map((row) => ({ id: Number(row.id), request: JSON.parse(row.request) as Request }));
    };
    const lease: TimedLease = {
      id,
      lapsed: tenure.lapsed,
      async append(batch) {
        const papers = new Map(program ? [['program', JSON.stringify(program)]] : []);
        await append(query, { run, lease: id, turn: ++turn }, batch, papers);
        program = undefined;
      },
      // Those who ask while the server is away share one answer.
      inbox: () => (reading ??= read().finally(() => (reading = undefined))),
      async release() {
        if (!held.delete(lease)) return;
        tenure.end();
        // A lease that cannot be given back lapses.
        await once(RELEASE, run, id).catch(() => {});
      },
    };
    held.add(lease);
    return lease;
  }

  return {
    async create(fresh) {
      const sql = `INSERT INTO heddle.runs (run, lease, lease_until, project) VALUES ($1, $2, ${fromNow('$3')}, $4)
        ON CONFLICT (run) DO UPDATE SET turn = 0 WHERE runs.lease = $2 RETURNING 1`;
      const lease = await take(sql, fresh.run, fresh);
      if (!lease) throw new HeddleError('STORE-001', `There is a run ${fresh.run} already. Try again.`);
      return lease;
    },
    claim: (run) =>
      take(
        `UPDATE heddle.runs SET lease = $2, lease_until = ${fromNow('$3')}, turn = 0
         WHERE run = $1 AND seq > 0 AND (lease = $2 OR NOT ${IS_LEASED}) RETURNING 1`,
        run,
      ),
    releaseAll: () => Promise.all([...held].map((lease) => lease.release())),
  };
}
