import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { isFinished } from '../../journal/state.ts';
import { HeddleError } from '../../program/errors.ts';
import type { Store } from '../../store/store.ts';
import { removeWorktree } from '../../workspace/git/worktree.ts';
import type { Context } from '../context.ts';
import { loadState } from './stored.ts';

const DAY_MS = 86_400_000;

/** A run that waited at a gate for weeks is as old as its end. One that is damaged goes by its start alone. */
async function endOf(store: Store, run: string): Promise<number> {
  try {
    return (await loadState(store, run)).at;
  } catch (error) {
    if (error instanceof HeddleError && error.code === 'STORE-001') return 0;
    throw error;
  }
}

export async function prune(context: Context, olderThanDays = 30): Promise<string[]> {
  if (!(olderThanDays >= 0)) throw new HeddleError('RUN-011', 'The age of the runs to remove is a number of days.');
  const { root, home, env } = context;
  const store = await context.store();
  const cutoff = Date.now() - olderThanDays * DAY_MS;
  const removed: string[] = [];
  for (const { run, status, started_at, branch } of await store.list(root)) {
    if (!isFinished(status) || Date.parse(started_at) > cutoff) continue;
    if ((await endOf(store, run)) > cutoff || (await store.owned(run))) continue;
    if (branch) await removeWorktree({ repository: root, home, run, env });
    if (!(await store.remove(run))) continue;
    rmSync(join(home, 'pulled', run), { recursive: true, force: true });
    removed.push(run);
  }
  return removed;
}
