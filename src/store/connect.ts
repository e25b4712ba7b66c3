import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type Database from 'better-sqlite3';
import { HeddleError, messageOf } from '../program/errors.ts';

const require = createRequire(import.meta.filename);

let driver: { Sqlite: typeof Database; nativeBinding?: string } | undefined;

/** Left to itself, the package takes longer to search for its native part than to load it. */
function loadDriver(): NonNullable<typeof driver> {
  const main = require.resolve('better-sqlite3');
  const usual = join(main, '../../build/Release/better_sqlite3.node');
  return { Sqlite: require(main) as typeof Database, nativeBinding: existsSync(usual) ? usual : undefined };
}

/** Loads SQLite on first use, so that commands which touch no run do not pay for it. */
export function connect(file: string, options: Database.Options): Database.Database {
  try {
    const { Sqlite, nativeBinding } = (driver ??= loadDriver());
    return new Sqlite(file, { ...options, nativeBinding });
  } catch (error) {
    const [cause = ''] = messageOf(error).split('\n');
    if (!/bindings file|\.node\b|Cannot find module/.test(cause)) throw error;
    const fix = 'Run "npm rebuild better-sqlite3" where Heddle is installed, with its install script allowed.';
    throw new HeddleError('STORE-001', `SQLite is not built for Node ${process.versions.node}. ${fix}`);
  }
}
