import { createRequire } from 'node:module';
import type Database from 'better-sqlite3';
import { HeddleError, messageOf } from '../program/errors.ts';

const require = createRequire(import.meta.url);

/** Loads SQLite on first use, so that commands which touch no run do not pay for it. */
export function connect(file: string, options: Database.Options): Database.Database {
  try {
    const Sqlite = require('better-sqlite3') as typeof Database;
    return new Sqlite(file, options);
  } catch (error) {
    const [cause = ''] = messageOf(error).split('\n');
    if (!/bindings file|\.node\b|Cannot find module/.test(cause)) throw error;
    const fix = 'Run "npm rebuild better-sqlite3" where Heddle is installed.';
    throw new HeddleError('STORE-001', `SQLite is not built for Node ${process.versions.node}. ${fix}`);
  }
}

/** Blocks the thread, as SQLite's own waiting does. The time varies, so that two waiters fall out of step. */
export function pause(): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1 + Math.random() * 4);
}
