import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Request } from '../journal/records.ts';
import { HeddleError } from '../program/errors.ts';
import type { Db } from './database.ts';
import { isLocked, lock } from './lock.ts';
import { appendBatch, deleteRun, insertRun, type NewRun, numberOf } from './runs.ts';
import type { Lease, Store } from './store.ts';

/** Runs `work` on the open database, and rejects with `STORE-001` for a fault of it. */
export type Use = <T>(work: (db: Db) => T) => Promise<T>;

export function isOwned(home: string, run: string): boolean {
  return isLocked(join(home, 'runs', run, 'lock'));
}

/** The part of the store that needs a run's lock. `close` ends every lease. */
export function leasing(home: string, use: Use): Pick<Store, 'create' | 'claim' | 'remove' | 'close'> {
  // Also keeps each lock from the garbage collector, which would end it.
  const held = new Set<() => void>();
  const folderOf = (run: string): string => join(home, 'runs', run);
  const removeFolder = (run: string): void => rmSync(folderOf(run), { recursive: true, force: true });

  function leaseOf(run: string, unlock: () => void, known: number | NewRun): Lease {
    held.add(unlock);
    return {
      append: (batch) =>
        use((db) => {
          if (!held.has(unlock)) throw new HeddleError('STORE-001', `This process no longer drives the run ${run}.`);
          known = db.write(() => {
            const number = typeof known === 'number' ? known : insertRun(db, known);
            appendBatch(db, run, number, batch);
            return number;
          });
        }),
      inbox: () =>
        use((db) =>
          db
            .all<{ id: number; request: string }>('SELECT id, request FROM letters WHERE run = ? ORDER BY id', run)
            .map(({ id, request }) => ({ id, request: JSON.parse(request) as Request })),
        ),
      async release(): Promise<void> {
        if (!held.delete(unlock)) return;
        unlock();
        // A run that never started leaves nothing behind.
        if (typeof known !== 'number') await use(() => removeFolder(run));
      },
    };
  }

  function claim(db: Db, run: string): Lease | undefined {
    const unlock = numberOf(db, run) === undefined ? undefined : lock(join(folderOf(run), 'lock'));
    if (!unlock) return undefined;
    // The owner before may have removed it.
    const number = numberOf(db, run);
    if (number !== undefined) return leaseOf(run, unlock, number);
    unlock();
    return undefined;
  }

  return {
    create: (fresh) =>
      use((db) => {
        const { run } = fresh;
        const unlock = numberOf(db, run) === undefined ? lock(join(folderOf(run), 'lock')) : undefined;
        if (!unlock) throw new HeddleError('STORE-001', `There is a run ${run} already. Try again.`);
        return leaseOf(run, unlock, fresh);
      }),
    claim: (run) => use((db) => claim(db, run)),
    async remove(run): Promise<boolean> {
      const lease = await use((db) => claim(db, run));
      if (!lease) return false;
      try {
        await use((db) => db.write(() => deleteRun(db, run)));
      } finally {
        await lease.release();
      }
      await use(() => removeFolder(run));
      return true;
    },
    close(): void {
      for (const unlock of held) unlock();
      held.clear();
    },
  };
}
