import { randomUUID } from 'node:crypto';
import type { Postgres, Query } from './connection.ts';

// The commits that runs start from are stored once for all of them, as git packs that build on each other.

/** A longer chain would leave each checkout with too many packs. */
const LONGEST_CHAIN = 40;

export interface History {
  id: string;
  /** Its newest commit, with a digest after it where the history is cut off. */
  name: string;
  /** Git's list of the commits at which it is cut off. */
  shallow: string;
}

/** The first of `names` that is stored, unless it is not the very first and nothing more may be built on it. */
export async function nearestHistory(query: Query, project: string, names: string[]): Promise<History | undefined> {
  const sql = `SELECT id, name, shallow FROM heddle.histories WHERE project = $1 AND name = ANY($2::text[])
    AND (name = $2[1] OR depth < ${LONGEST_CHAIN}) ORDER BY array_position($2, name) LIMIT 1`;
  return (await query<History>(sql, project, names))[0];
}

/** Of two machines that store the same one at once, the first one's stands. */
export function addHistory(
  postgres: Postgres,
  project: string,
  { name, shallow, parent }: Omit<History, 'id'> & { parent?: string },
  pack: () => AsyncIterable<Buffer>,
): Promise<void> {
  const sql = `INSERT INTO heddle.histories VALUES
    ($1, $2, $3, $4, $5, coalesce((SELECT depth + 1 FROM heddle.histories WHERE id = $5), 0))
    ON CONFLICT (project, name) DO NOTHING RETURNING 1`;
  return postgres.transaction(async (query) => {
    const id = randomUUID();
    if ((await query(sql, id, project, name, shallow, parent)).length === 0) return;
    let part = 0;
    for await (const bytes of pack()) await query('INSERT INTO heddle.packs VALUES ($1, $2, $3)', id, part++, bytes);
  });
}

/** `origin` is the address of the repository's remote of that name. */
export async function useHistory(query: Query, run: string, name: string, origin?: string): Promise<void> {
  const sql = `UPDATE heddle.runs SET origin = $3,
    history = (SELECT id FROM heddle.histories WHERE project = runs.project AND name = $2) WHERE run = $1`;
  await query(sql, run, name, origin);
}

export async function originOf(query: Query, run: string): Promise<string | undefined> {
  const sql = 'SELECT origin FROM heddle.runs WHERE run = $1 AND origin IS NOT NULL';
  return (await query<{ origin: string }>(sql, run))[0]?.origin;
}

/** The run's own first, then those that it builds on. There is none for a repository with no commit. */
export function historiesOf(query: Query, run: string): Promise<History[]> {
  const sql = `WITH RECURSIVE chain AS (
      SELECT histories.* FROM heddle.histories JOIN heddle.runs ON history = id WHERE run = $1
      UNION ALL SELECT histories.* FROM heddle.histories JOIN chain ON histories.id = chain.parent)
    SELECT id, name, shallow FROM chain ORDER BY depth DESC`;
  return query<History>(sql, run);
}

export async function* packOf(query: Query, id: string): AsyncIterable<Buffer> {
  for (let part = 0; ; part++) {
    const sql = 'SELECT bytes FROM heddle.packs WHERE history = $1 AND part = $2';
    const [row] = await query<{ bytes: Buffer }>(sql, id, part);
    if (!row) return;
    yield row.bytes;
  }
}

export async function storedHistories(query: Query): Promise<string[]> {
  return (await query<{ id: string }>('SELECT id FROM heddle.histories')).map(({ id }) => id);
}

/** Removes those that no run needs any more. A new one is spared, since its run may be about to name it. */
export async function dropUnusedHistories(query: Query): Promise<void> {
  const sql = `DELETE FROM heddle.histories AS old WHERE added < now() - interval '1 hour'
    AND NOT EXISTS (SELECT FROM heddle.runs WHERE history = old.id)
    AND NOT EXISTS (SELECT FROM heddle.histories WHERE parent = old.id) RETURNING 1`;
  while ((await query(sql)).length > 0);
}
