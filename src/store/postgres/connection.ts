import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ClientConfig } from 'pg';
import { sha256 } from '../../program/digest.ts';
import { HeddleError, messageOf } from '../../program/errors.ts';
import { codeOf } from '../faults.ts';
import { peer } from '../peers.ts';
import { migrate } from './migrations.ts';

/** How long a server that was there may be away, as for a restart. */
const PATIENCE_MS = 60_000;
const RETRY_MS = 200;
/** SQLSTATE classes that say nothing against the statement: connection, rollback, resources, shutdown, read-only. */
const PASSING = /^(08|40|53300|57P|25006)/;

export type Query = <Row>(sql: string, ...values: unknown[]) => Promise<Row[]>;

export interface Postgres {
  /** For a statement that is safe to repeat, which it does until the server is back. */
  query: Query;
  /** Never repeats. */
  once: Query;
  transaction<T>(work: (query: Query) => Promise<T>): Promise<T>;
  /** Hears the notifications of a channel, on a connection of its own, until that breaks or the result is called. */
  listen(channel: string, hear: (payload: string) => void, onEnd: () => void): () => void;
  end(): Promise<void>;
}

function isPassing(error: unknown): boolean {
  const isServers = error instanceof Error && 'severity' in error;
  return isServers ? PASSING.test(codeOf(error)) : !(error instanceof HeddleError);
}

const names = new Map<string, string>();

/** A statement with a name is planned once for each connection. */
function prepared(text: string, values: unknown[]): { name: string; text: string; values: unknown[] } {
  const name = names.get(text) ?? sha256(text).slice(0, 16);
  names.set(text, name);
  return { name, text, values };
}

/** Connects, and brings the tables up to date. No message of it has the password. The URL's files are found from `root`. */
export async function connectPostgres(address: string, password?: string, root = '.'): Promise<Postgres> {
  const { default: pg } = await peer('pg', () => import('pg'));
  const url = new URL(address);
  if (password) url.password = encodeURIComponent(password);
  for (const key of ['sslrootcert', 'sslcert', 'sslkey']) {
    const file = url.searchParams.get(key);
    if (file) url.searchParams.set(key, resolve(root, file));
  }
  const refusal = (error: unknown): HeddleError => {
    if (error instanceof HeddleError) return error;
    const why = `${url.host}${url.pathname}: ${messageOf(error) || codeOf(error)}`;
    const fix = 'Check that server, "cluster.postgres" and HEDDLE_POSTGRES_PASSWORD.';
    return new HeddleError('STORE-001', `Cannot use PostgreSQL at ${why}. ${fix}`);
  };
  const config: ClientConfig = {
    connectionString: url.href,
    application_name: 'heddle',
    connectionTimeoutMillis: 10_000,
    query_timeout: 5 * PATIENCE_MS,
    keepAlive: true,
    // A process that freezes inside a transaction must not keep its locks.
    idle_in_transaction_session_timeout: 10_000,
  };
  const pool = new pg.Pool({ ...config, max: 8, allowExitOnIdle: true });
  // A connection's fault reaches whoever uses it next.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));

  async function patiently<T>(work: () => Promise<T>, patienceMs = PATIENCE_MS): Promise<T> {
    for (const deadline = performance.now() + patienceMs; ; await sleep(RETRY_MS)) {
      try {
        return await work();
      } catch (error) {
        if (pool.ending || !isPassing(error) || performance.now() >= deadline) throw refusal(error);
      }
    }
  }
  async function transaction<T>(work: (query: Query) => Promise<T>): Promise<T> {
    const client = await pool.connect();
    try {
      await client.query('BEGIN');
      const result = await work(async (sql, ...values) => (await client.query(sql, values)).rows);
      await client.query('COMMIT');
      client.release();
      return result;
    } catch (error) {
      client.release(true);
      throw error;
    }
  }
  const send: Query = async (sql, ...values) => (await pool.query(prepared(sql, values))).rows;
  await patiently(() => transaction(migrate), 0).catch(async (error: unknown) => {
    await pool.end();
    throw error;
  });
  return {
    query: (sql, ...values) => patiently(() => send(sql, ...values)),
    once: (sql, ...values) => patiently(() => send(sql, ...values), 0),
    transaction: (work) => patiently(() => transaction(work)),
    listen(channel, hear, onEnd) {
      const client = new pg.Client(config);
      let isOver = false;
      const end = (): void => {
        if (isOver) return;
        isOver = true;
        client.end().catch(() => {});
        onEnd();
      };
      client.on('error', end).on('notification', ({ payload = '' }) => hear(payload));
      client
        .connect()
        .then(() => client.query(`LISTEN ${channel}`))
        .catch(end);
      return end;
    },
    end: () => pool.end(),
  };
}
