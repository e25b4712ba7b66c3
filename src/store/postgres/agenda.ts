import { randomBytes } from 'node:crypto';
import type { Failure } from '../../program/errors.ts';
import type { Query } from './connection.ts';
import { NUMBER } from './events.ts';
import { IS_LEASED } from './leases.ts';

// What a cluster keeps of a run beside the journal.

/** Words alone do not wake a run. */
const HAS_MAIL = "EXISTS (SELECT FROM heddle.letters WHERE number = runs.number AND type <> 'steer')";

export interface Standing {
  /** When it needs a worker. A letter makes that now. */
  wake: number | null;
  /** It is at work or will be, and waits for no person. */
  isGoing: boolean;
  /** A worker has its lease. */
  isDriven: boolean;
  /** Of its newest event. */
  seq: number;
  /** Why the last worker would not take it up. */
  refusal?: Failure;
}

export async function standingOf(query: Query, run: string): Promise<Standing> {
  const sql = `SELECT CASE WHEN ${HAS_MAIL} THEN 0 ELSE wake END AS wake, seq, refusal, ${IS_LEASED} AS "isDriven",
    ${IS_LEASED} OR ${HAS_MAIL} OR (wake IS NOT NULL AND status <> 'held') AS "isGoing" FROM heddle.runs WHERE run = $1`;
  const [row] = await query<Omit<Standing, 'refusal'> & { refusal: string | null }>(sql, run);
  if (!row) return { wake: null, isGoing: false, isDriven: false, seq: 0 };
  return { ...row, refusal: row.refusal ? (JSON.parse(row.refusal) as Failure) : undefined };
}

/** Those that need a worker now, and have none. */
export async function dueRuns(query: Query, project: string): Promise<string[]> {
  const sql = `SELECT run FROM heddle.runs WHERE project = $1 AND (wake <= $2 OR ${HAS_MAIL}) AND NOT ${IS_LEASED}`;
  return (await query<{ run: string }>(sql, project, Date.now())).map(({ run }) => run);
}

/** Leaves the run as it is until a person asks again. `letters` are turned down with it. */
export async function refuse(
  query: Query,
  { run, lease }: { run: string; lease: string },
  failure: Failure,
  letters: number[],
): Promise<void> {
  const sql = `WITH fenced AS (UPDATE heddle.runs SET wake = NULL, refusal = $3 WHERE run = $1 AND lease = $2 RETURNING number)
    DELETE FROM heddle.letters USING fenced WHERE letters.number = fenced.number AND id = ANY($4)`;
  await query(sql, run, lease, JSON.stringify(failure), letters);
}

export async function forgetRefusal(query: Query, run: string): Promise<void> {
  await query('UPDATE heddle.runs SET refusal = NULL WHERE run = $1 AND refusal IS NOT NULL', run);
}

/** The run's first or last parcel, less its bundle. */
export async function parcelOf<Capture>(
  query: Query,
  run: string,
  end: 'first' | 'last',
): Promise<{ place: number; capture: Capture }> {
  const order = end === 'first' ? 'ASC' : 'DESC';
  const sql = `SELECT place, capture FROM heddle.parcels WHERE number = ${NUMBER} ORDER BY place ${order} LIMIT 1`;
  const [row] = await query<{ place: number; capture: string }>(sql, run);
  if (!row) throw new Error(`The run ${run} has no workspace`);
  return { place: row.place, capture: JSON.parse(row.capture) as Capture };
}

/** One at a time, so that memory does not grow with the run. */
export async function* bundlesOf(query: Query, run: string, after: number, last: number): AsyncIterable<Buffer> {
  const sql = `SELECT bundle FROM heddle.parcels WHERE number = ${NUMBER} AND place = $2`;
  for (let place = after + 1; place <= last; place++) {
    for (const { bundle } of await query<{ bundle: Buffer }>(sql, run, place)) yield bundle;
  }
}

/** What the cluster's signing key is made from. The first process that asks chooses it. */
export async function sharedSeed(query: Query): Promise<string> {
  const sql = `INSERT INTO heddle.settings VALUES ('seed', $1)
    ON CONFLICT (name) DO UPDATE SET value = settings.value RETURNING value`;
  const [row] = await query<{ value: string }>(sql, randomBytes(32).toString('hex'));
  return row?.value as string;
}
