// A run's owner holds an exclusive lock on an empty SQLite file. It is a lock of the operating system, which ends with
// its process however that dies, and which no child inherits: there is no process id to go stale or be used again.
import { existsSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import type Database from 'better-sqlite3';
import { connect } from './connect.ts';
import { isBusy } from './faults.ts';

const READERS_MS = 10_000;

/** Blocks the thread, as SQLite's own waiting does. The time varies, so that two waiters fall out of step. */
function pause(): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1 + Math.random() * 4);
}

function gets(connection: Database.Database, sql: string): boolean {
  try {
    connection.exec(sql);
    return true;
  } catch (error) {
    if (isBusy(error)) return false;
    throw error;
  }
}

/** Only an owner keeps a reader out. */
function canRead(connection: Database.Database): boolean {
  return gets(connection, 'PRAGMA schema_version');
}

/** Gives the way to unlock, or nothing if the file has an owner. */
export function lock(file: string): (() => void) | undefined {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const connection = connect(file, { timeout: 0 });
  let locked = false;
  try {
    // Whoever asks `isLocked` is in the way for a moment, and is waited for.
    for (const deadline = Date.now() + READERS_MS; Date.now() < deadline; pause()) {
      locked = gets(connection, 'PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
      if (locked || !canRead(connection)) break;
    }
  } finally {
    if (!locked) connection.close();
  }
  return locked ? () => void connection.close() : undefined;
}

export function isLocked(file: string): boolean {
  let connection: Database.Database | undefined;
  try {
    connection = connect(file, { timeout: 0, readonly: true });
    return !canRead(connection);
  } catch (error) {
    if (existsSync(file)) throw error;
    return false;
  } finally {
    connection?.close();
  }
}
