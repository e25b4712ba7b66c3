import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { realPath } from '../paths.ts';
import { repositoryOf } from './repository.ts';

/** A git that outlived the engine gets this long to finish. */
const PATIENCE_MS = 5000;

function isFresh(lock: string): boolean {
  return Math.abs(Date.now() - (statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? 0)) < PATIENCE_MS;
}

/** For a run's own worktree, after its process died. Git never takes over the lock of a git that was killed. */
export async function clearStaleLocks(worktree: string, branch: string): Promise<void> {
  const repository = repositoryOf(realPath(worktree));
  if (!repository || repository.gitDir === repository.commonDir) return;
  const { gitDir, commonDir } = repository;
  for (const locked of [join(gitDir, 'index'), join(gitDir, 'HEAD'), join(commonDir, 'refs/heads', branch)]) {
    while (isFresh(`${locked}.lock`)) await sleep(20);
    rmSync(`${locked}.lock`, { force: true });
  }
}
