import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dueRuns } from '../../store/postgres/agenda.ts';
import { listing } from '../../workspace/sandbox/protected-search.ts';
import { removeFolder } from '../../workspace/writers/checkouts.ts';
import { sweepHistories } from './history.ts';
import { MARK } from './luggage.ts';
import type { Station } from './station.ts';

const SWEEP_MS = 600_000;
/** How long the copy of a run that may go on is kept. After that it goes on in a fresh one. */
const KEPT_MS = 86_400_000;
/** A run that only waits for its turn costs Temporal a reminder this often. */
const REMIND_AGAIN_MS = 600_000;

/** Removes the copies of runs that have ended or have long been elsewhere or at rest, and what only removed runs needed. */
async function sweep({ context, cluster, driving }: Station): Promise<void> {
  await sweepHistories(cluster.postgres.query, context.home);
  const runs = join(context.home, 'runs');
  for (const { name: run } of listing(runs)) {
    const used = statSync(join(runs, run, MARK), { throwIfNoEntry: false })?.mtimeMs;
    if (used === undefined) continue;
    const status = (await cluster.store.summary(run))?.status ?? 'succeeded';
    const isSpent = status === 'succeeded' || status === 'cancelled' || used < Date.now() - KEPT_MS;
    if (!isSpent || driving.has(run)) continue;
    // A shift that starts meanwhile waits, and the empty mark keeps it out of a copy that is half removed.
    driving.add(run);
    try {
      writeFileSync(join(runs, run, MARK), '');
      await removeFolder(join(runs, run));
    } finally {
      driving.delete(run);
    }
  }
}

/**
 * Tells Temporal of the runs that need a worker and have none. Whoever stored a run or a decision may have died before
 * it did that, and Temporal may have lost its data.
 */
function reminding({ cluster }: Station): () => Promise<void> {
  const told = new Map<string, number>();
  return async () => {
    const due = new Set(await dueRuns(cluster.postgres.query, cluster.settings.name));
    for (const [run, at] of told) if (!due.has(run) || at < Date.now() - REMIND_AGAIN_MS) told.delete(run);
    for (const run of due) {
      if (told.has(run)) continue;
      await (await cluster.temporal()).nudge(run);
      told.set(run, Date.now());
    }
  };
}

/** Does a worker's chores now, and then from time to time until the result is called. */
export async function keepHouse(station: Station): Promise<() => void> {
  const chores = [
    { chore: () => sweep(station), everyMs: SWEEP_MS },
    { chore: reminding(station), everyMs: station.cluster.leaseMs },
  ];
  await Promise.all(chores.map(({ chore }) => chore()));
  const timers = chores.map(({ chore, everyMs }) => {
    let running: Promise<void> | undefined;
    // What fails while a server is away is done the next time.
    const next = (): void =>
      void (running ??= chore()
        .catch(() => {})
        .finally(() => (running = undefined)));
    return setInterval(next, everyMs).unref();
  });
  return () => timers.forEach(clearInterval);
}
