import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type Database from 'better-sqlite3';
import { connect } from './connect.ts';
import { DAMAGED, unusable } from './faults.ts';
import { createOnce, prepareHome } from './home.ts';

const STORE_FORMAT = 1;
const BUSY_MS = 30_000;

// An event's id is its run's number above its 32-bit seq, so an append touches one b-tree, at the end of its range.
// A letter's id is never used again, because those who wait for a letter know it by its id.
const SCHEMA = `
  CREATE TABLE runs (
    number INTEGER PRIMARY KEY, run TEXT NOT NULL UNIQUE, project TEXT NOT NULL, plan_id TEXT NOT NULL,
    program TEXT NOT NULL, status TEXT, summary TEXT, seal TEXT
  );
  CREATE INDEX runs_by_project ON runs (project);
  CREATE TABLE events (id INTEGER PRIMARY KEY, hash TEXT NOT NULL, event TEXT NOT NULL);
  CREATE TABLE snapshots (number INTEGER PRIMARY KEY, seq INTEGER NOT NULL, state TEXT NOT NULL);
  CREATE TABLE blobs (hash TEXT NOT NULL UNIQUE, json TEXT NOT NULL);
  CREATE TABLE blob_uses (run TEXT, hash TEXT, PRIMARY KEY (run, hash)) WITHOUT ROWID;
  CREATE INDEX blob_uses_by_hash ON blob_uses (hash);
  CREATE TABLE letters (id INTEGER PRIMARY KEY AUTOINCREMENT, run TEXT NOT NULL, request TEXT NOT NULL);
  CREATE TABLE flights (
    context TEXT, workflow TEXT, implementation TEXT, run TEXT, PRIMARY KEY (context, workflow, implementation, run)
  ) WITHOUT ROWID;
  CREATE TABLE cache (key TEXT PRIMARY KEY, run TEXT NOT NULL, value TEXT NOT NULL) WITHOUT ROWID;
  CREATE INDEX cache_by_run ON cache (run);
  PRAGMA user_version = ${STORE_FORMAT};
`;

/** A connection that prepares each statement once, when it is first needed. */
export interface Db {
  get<Row>(sql: string, ...values: unknown[]): Row | undefined;
  all<Row>(sql: string, ...values: unknown[]): Row[];
  run(sql: string, ...values: unknown[]): Database.RunResult;
  /** All of `work` sees one state of the database. */
  read<T>(work: () => T): T;
  /** One synced commit. If `work` throws, nothing has changed. */
  write<T>(work: () => T): T;
  /** Gives the room of deleted rows back to the disk. */
  shrink(): void;
  close(): void;
}

/** Where a database's header says how it is journaled, and the value there that means WAL. */
const [WRITE_VERSION, READ_VERSION, WAL] = [18, 19, 2];

/** The bytes of a store with no runs. Setting one up in its file would take eleven syncs, and a crash could halve it. */
function emptyDatabase(): Buffer {
  const connection = connect(':memory:', {});
  const bytes = connection.exec(`PRAGMA auto_vacuum = INCREMENTAL; BEGIN; ${SCHEMA} COMMIT`).serialize();
  connection.close();
  return bytes.fill(WAL, WRITE_VERSION, READ_VERSION + 1);
}

function createDatabase(home: string, file: string): void {
  // SQLite would play an old log into the new file. The log of a process that has just made the file comes after it.
  if (existsSync(`${file}-wal`) && !existsSync(file)) {
    throw unusable(home, 'heddle.db is gone. Restore it, or delete heddle.db-wal too, to start with no runs.');
  }
  createOnce(file, emptyDatabase());
}

function setUp(connection: Database.Database, home: string): void {
  // On macOS, only fullfsync gets a commit past the drive's own cache.
  connection.exec('PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA cache_size = -4000');
  // Syncing a log that is written over is much quicker than syncing one that grows, so it is kept short.
  connection.exec('PRAGMA wal_autocheckpoint = 128; PRAGMA journal_size_limit = 4000000');
  const format = connection.pragma('user_version', { simple: true }) as number;
  if (format > STORE_FORMAT) {
    throw unusable(home, 'a newer Heddle wrote it. Upgrade Heddle, or set HEDDLE_HOME to another folder.');
  }
  if (format !== STORE_FORMAT) throw unusable(home, DAMAGED);
}

export function openDatabase(home: string): Db {
  prepareHome(home);
  const file = join(home, 'heddle.db');
  if (!existsSync(file)) createDatabase(home, file);
  const connection = connect(file, { timeout: BUSY_MS, fileMustExist: true });
  try {
    setUp(connection, home);
  } catch (error) {
    connection.close();
    throw error;
  }
  const statements = new Map<string, Database.Statement>();
  const prepared = (sql: string): Database.Statement => {
    const statement = statements.get(sql) ?? connection.prepare(sql);
    statements.set(sql, statement);
    return statement;
  };
  const transaction = connection.transaction((work: () => unknown) => work());
  return {
    get: <Row>(sql: string, ...values: unknown[]) => prepared(sql).get(...values) as Row | undefined,
    all: <Row>(sql: string, ...values: unknown[]) => prepared(sql).all(...values) as Row[],
    run: (sql, ...values) => prepared(sql).run(...values),
    read: <T>(work: () => T) => transaction.deferred(work) as T,
    write: <T>(work: () => T) => transaction.immediate(work) as T,
    shrink: () => void connection.exec('PRAGMA incremental_vacuum'),
    close: () => void connection.close(),
  };
}
