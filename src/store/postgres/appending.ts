import type { Batch } from '../../journal/records.ts';
import { isFinished } from '../../journal/state.ts';
import { HeddleError } from '../../program/errors.ts';
import type { Query } from './connection.ts';
import { rowsOf } from './events.ts';

/** A run's workspace at one moment: the `place`th bundle, which builds on those before it. */
export interface Parcel {
  place: number;
  /** JSON. */
  capture: string;
  bundle: Buffer;
}

/** What a cluster commits with a run's events. */
export interface ClusterBatch extends Batch {
  parcel?: Parcel;
  /** With a summary: when the run needs a worker, if it goes on with no person's help. */
  wake?: number;
}

export interface Fence {
  run: string;
  lease: string;
  /** Counts the commits of a lease, so that one whose answer was lost is not made twice. */
  turn: number;
}

const fenced = (more: string): string => `WITH fenced AS (
    UPDATE heddle.runs SET turn = $3, seq = coalesce($5, seq) ${more}
    WHERE run = $1 AND lease = $2 AND turn < $3 AND seq = coalesce($4, seq) RETURNING number)`;

/** What most steps come to. */
const ONE_ROW = `${fenced('')} INSERT INTO heddle.events SELECT number, $5, $6 FROM fenced RETURNING 1`;

const WHOLE = `${fenced(', status = coalesce($10, status), wake = CASE WHEN $10 IS NULL THEN wake ELSE $11 END')},
  events AS (INSERT INTO heddle.events SELECT number, rows.* FROM fenced, unnest($6::int[], $7::text[]) AS rows),
  papers AS (INSERT INTO heddle.papers SELECT number, rows.* FROM fenced, unnest($8::text[], $9::text[]) AS rows
    ON CONFLICT (number, name) DO UPDATE SET text = excluded.text WHERE papers.text <> excluded.text),
  letters AS (DELETE FROM heddle.letters USING fenced WHERE letters.number = fenced.number AND id = ANY($12)),
  flights AS (DELETE FROM heddle.flights USING fenced WHERE run = $1 AND $13),
  parcels AS (INSERT INTO heddle.parcels SELECT number, $14, $15, $16 FROM fenced WHERE $14::int IS NOT NULL)
  SELECT 1 FROM fenced`;

function outOfTurn(run: string): HeddleError {
  return new HeddleError('STORE-001', `These events of the run ${run} are out of turn.`);
}

/** One statement, and so one round trip and one commit. `papers` are stored with it. */
export async function append(
  query: Query,
  { run, lease, turn }: Fence,
  batch: ClusterBatch,
  papers: Map<string, string>,
): Promise<void> {
  const { entries, summary, snapshot, seal, handled = [], parcel, wake } = batch;
  const before = entries[0] && entries[0].event.seq - 1;
  if (entries.some(({ event }, at) => event.seq !== (before ?? 0) + at + 1)) throw outOfTurn(run);
  const { lasts, texts } = rowsOf(entries, papers);
  for (const [name, paper] of Object.entries({ summary, snapshot, seal })) {
    if (paper) papers.set(name, JSON.stringify(paper));
  }
  const fence = [run, lease, turn, before, lasts.at(-1)];
  const isPlain = texts.length === 1 && papers.size === 0 && handled.length === 0 && !parcel;
  const [done] = isPlain
    ? await query(ONE_ROW, ...fence, texts[0])
    : await query(
        WHOLE,
        ...fence,
        lasts,
        texts,
        [...papers.keys()],
        [...papers.values()],
        summary?.status,
        wake,
        handled,
        summary !== undefined && isFinished(summary.status),
        parcel?.place,
        parcel?.capture,
        parcel?.bundle,
      );
  if (done) return;
  const [mine] = await query<Fence>('SELECT turn FROM heddle.runs WHERE run = $1 AND lease = $2', run, lease);
  if (!mine) throw new HeddleError('STORE-001', `This process no longer drives the run ${run}.`);
  if (mine.turn !== turn) throw outOfTurn(run);
}
