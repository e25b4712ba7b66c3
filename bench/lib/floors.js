// What this machine takes, in milliseconds, for the things that no engine can do without.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import Database from 'better-sqlite3';
import { timed } from './measure.js';
import { node, scratch, temporaryFolder } from './scratch.js';

/** One synced commit of one row, under the settings of Heddle's store. */
export async function syncedCommit(bytes = 300, times = 300) {
  const database = new Database(`${temporaryFolder()}/floor.db`);
  database.exec(
    'PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; CREATE TABLE rows (text)',
  );
  database.pragma('wal_autocheckpoint = 128');
  const insert = database.prepare('INSERT INTO rows VALUES (?)');
  const text = randomBytes(bytes / 2).toString('hex');
  const ms = await timed(() => {
    for (let done = 0; done < times; done++) insert.run(text);
  });
  database.close();
  return ms / times;
}

/** One child process, started from Node. */
export async function childProcess([program, ...args], times = 20) {
  const ms = await timed(async () => {
    for (let done = 0; done < times; done++) {
      const [exit] = await once(spawn(program, args), 'close');
      if (exit !== 0) throw new Error(`${program} exited with ${exit}.`);
    }
  });
  return ms / times;
}

export function bareRun() {
  return node([fileURLToPath(new URL('bare-run.cjs', import.meta.url))], scratch().options).ms;
}

export const BARE_SANDBOX = ['bwrap', '--unshare-all', '--ro-bind', '/', '/', 'true'];
