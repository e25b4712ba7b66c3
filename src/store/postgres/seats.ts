import { ring } from './bells.ts';
import type { Query } from './connection.ts';
import { fromNow } from './tenure.ts';

// Temporal decides which worker holds a seat. These rows carry what the run and that worker say to each other, which
// is too large and too private for Temporal's history.

/** The result of an errand whose taker went silent. */
export const LOST = 'lost';

/** The run's side. Each statement is safe to repeat. */
interface Hosting {
  open(seat: string): Promise<void>;
  isHeld(seat: string): Promise<boolean>;
  send(seat: string, errand: string, request: string): Promise<void>;
  result(errand: string): Promise<string | undefined>;
  /** It stops the errand, if that is still at work. */
  withdraw(errand: string): Promise<void>;
  close(seat: string): Promise<void>;
}

/** The side of one worker. */
export interface Guesting {
  /** Takes the seat, or keeps it. What a silent holder had begun is lost. */
  sit(): Promise<'mine' | 'taken' | 'closed'>;
  /** The errands that still want a result, unless the seat is no longer this holder's. */
  open(): Promise<string[] | undefined>;
  /** Gives the request, if it is this holder's to do. */
  take(errand: string): Promise<string | undefined>;
  answer(errand: string, result: string): Promise<void>;
  /** Says whether the seat still stands. */
  leave(): Promise<boolean>;
}

export function hosting(query: Query, run: string, lease: string): Hosting {
  return {
    async open(seat) {
      const sql = `INSERT INTO heddle.seats SELECT $2, number, $3 FROM heddle.runs WHERE run = $1 ON CONFLICT DO NOTHING`;
      await query(sql, run, seat, lease);
    },
    isHeld: async (seat) =>
      (await query('SELECT FROM heddle.seats WHERE seat = $1 AND holder IS NOT NULL', seat)).length > 0,
    async send(seat, errand, request) {
      const sql = `INSERT INTO heddle.errands VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING ${ring('seat')}`;
      await query(sql, errand, seat, request);
    },
    async result(errand) {
      const sql = 'SELECT result FROM heddle.errands WHERE errand = $1 AND result IS NOT NULL';
      return (await query<{ result: string }>(sql, errand))[0]?.result;
    },
    async withdraw(errand) {
      await query(`DELETE FROM heddle.errands WHERE errand = $1 RETURNING ${ring('seat')}`, errand);
    },
    async close(seat) {
      await query(`DELETE FROM heddle.seats WHERE seat = $1 RETURNING ${ring('seat')}`, seat);
    },
  };
}

/** The seat `$1` stands until the lease under which it was opened is given back or taken over. */
const STANDS = 'seat = $1 AND EXISTS (SELECT FROM heddle.runs WHERE number = seats.number AND lease = seats.lease)';

const SIT = `WITH mine AS (
    UPDATE heddle.seats SET holder = $2, held_until = ${fromNow('$3')}
    WHERE ${STANDS} AND (holder IS NULL OR holder = $2 OR held_until < now()) RETURNING seat, ${ring('seat')}),
  lost AS (UPDATE heddle.errands SET result = '${LOST}' FROM mine
    WHERE errands.seat = mine.seat AND taker <> $2 AND result IS NULL RETURNING ${ring('errand')})
  SELECT EXISTS (SELECT FROM mine) AS mine FROM heddle.seats WHERE ${STANDS}`;

export function guesting(query: Query, seat: string, holder: string, leaseMs: number): Guesting {
  return {
    async sit() {
      const [row] = await query<{ mine: boolean }>(SIT, seat, holder, leaseMs);
      if (!row) return 'closed';
      return row.mine ? 'mine' : 'taken';
    },
    async open() {
      const sql = `SELECT array(SELECT errand::text FROM heddle.errands WHERE seat = $1 AND result IS NULL) AS open
        FROM heddle.seats WHERE ${STANDS} AND holder = $2`;
      return (await query<{ open: string[] }>(sql, seat, holder))[0]?.open;
    },
    async take(errand) {
      const sql = `UPDATE heddle.errands SET taker = $2 WHERE errand = $3 AND result IS NULL AND coalesce(taker, $2) = $2
        AND EXISTS (SELECT FROM heddle.seats WHERE ${STANDS} AND holder = $2 FOR SHARE) RETURNING request`;
      return (await query<{ request: string }>(sql, seat, holder, errand))[0]?.request;
    },
    async answer(errand, result) {
      const sql = `UPDATE heddle.errands SET result = $3, request = '' WHERE errand = $1 AND taker = $2 AND result IS NULL
        RETURNING ${ring('errand')}`;
      await query(sql, errand, holder, result);
    },
    async leave() {
      const sql = `UPDATE heddle.seats SET holder = nullif(holder, $2) WHERE ${STANDS} RETURNING 1`;
      return (await query(sql, seat, holder)).length > 0;
    },
  };
}

/** Those that a run's earlier drivers left. */
export async function clearSeats(query: Query, run: string): Promise<void> {
  const sql = `DELETE FROM heddle.seats USING heddle.runs
    WHERE run = $1 AND seats.number = runs.number AND seats.lease <> runs.lease RETURNING ${ring('seat')}`;
  await query(sql, run);
}
