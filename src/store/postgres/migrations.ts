import { HeddleError } from '../../program/errors.ts';
import type { Query } from './connection.ts';

const OF_RUN = 'number bigint NOT NULL REFERENCES heddle.runs ON DELETE CASCADE';

/** Each is applied once, in order. One that has been released is never changed. */
const MIGRATIONS = [
  `CREATE SCHEMA IF NOT EXISTS heddle;
   CREATE TABLE heddle.migrations (version integer PRIMARY KEY, applied timestamptz NOT NULL DEFAULT now());
   CREATE TABLE heddle.settings (name text PRIMARY KEY, value text NOT NULL);
   -- A run with no event yet is only a lease. "wake" is when it needs a worker, in epoch ms.
   CREATE TABLE heddle.runs (
     number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, run text COLLATE "C" NOT NULL UNIQUE,
     project text NOT NULL, seq integer NOT NULL DEFAULT 0, status text, wake double precision, refusal text,
     lease uuid, lease_until timestamptz, turn integer NOT NULL DEFAULT 0
   ) WITH (fillfactor = 50);
   CREATE INDEX ON heddle.runs (project, number);
   -- A row is the events of one commit, up to the seq "last". A foreign key would double what a step costs.
   CREATE TABLE heddle.events (number bigint, last integer, lines text NOT NULL, PRIMARY KEY (number, last));
   -- The program, summary, snapshot and seal, and each large value under its hash.
   CREATE TABLE heddle.papers (${OF_RUN}, name text, text text NOT NULL, PRIMARY KEY (number, name));
   CREATE TABLE heddle.parcels (${OF_RUN}, place integer, capture text NOT NULL, bundle bytea NOT NULL,
     PRIMARY KEY (number, place));
   CREATE TABLE heddle.letters (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, ${OF_RUN},
     type text NOT NULL, request text NOT NULL);
   CREATE INDEX ON heddle.letters (number);
   CREATE TABLE heddle.flights (context text, workflow text, implementation text, run text,
     PRIMARY KEY (context, workflow, implementation, run));
   CREATE INDEX ON heddle.flights (run);
   CREATE TABLE heddle.cache (key text PRIMARY KEY, ${OF_RUN}, value text NOT NULL);
   CREATE INDEX ON heddle.cache (number);`,

  `CREATE TABLE heddle.seats (seat uuid PRIMARY KEY, ${OF_RUN}, lease uuid NOT NULL,
     holder uuid, held_until timestamptz);
   CREATE TABLE heddle.errands (errand uuid PRIMARY KEY,
     seat uuid NOT NULL REFERENCES heddle.seats ON DELETE CASCADE, request text NOT NULL, taker uuid, result text);
   CREATE INDEX ON heddle.errands (seat);`,

  `CREATE TABLE heddle.histories (id uuid PRIMARY KEY, project text NOT NULL, name text NOT NULL, shallow text NOT NULL,
     parent uuid REFERENCES heddle.histories, depth integer NOT NULL, added timestamptz NOT NULL DEFAULT now(),
     UNIQUE (project, name));
   CREATE TABLE heddle.packs (history uuid REFERENCES heddle.histories ON DELETE CASCADE, part integer,
     bytes bytea NOT NULL, PRIMARY KEY (history, part));
   ALTER TABLE heddle.runs ADD history uuid REFERENCES heddle.histories;
   CREATE INDEX ON heddle.runs (history);`,

  'ALTER TABLE heddle.runs ADD origin text;',
];

async function versionOf(query: Query): Promise<number> {
  const [known] = await query("SELECT 1 FROM pg_tables WHERE schemaname = 'heddle' AND tablename = 'migrations'");
  if (!known) return 0;
  const [row] = await query<{ version: number }>('SELECT max(version) AS version FROM heddle.migrations');
  return row?.version ?? 0;
}

/** Runs inside a transaction. Of several processes that start at once, one does the work. */
export async function migrate(query: Query): Promise<void> {
  if ((await versionOf(query)) === MIGRATIONS.length) return;
  await query("SELECT pg_advisory_xact_lock(hashtext('heddle migrations'))");
  const version = await versionOf(query);
  if (version > MIGRATIONS.length) {
    throw new HeddleError('STORE-001', "A newer Heddle has upgraded this cluster's database. Upgrade Heddle here too.");
  }
  for (const [at, sql] of [...MIGRATIONS.entries()].slice(version)) {
    await query(sql);
    await query('INSERT INTO heddle.migrations (version) VALUES ($1)', at + 1);
  }
}
