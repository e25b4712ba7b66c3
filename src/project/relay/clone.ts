import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { HeddleError } from '../../program/errors.ts';
import { dueBranches, type Whereabouts } from '../../store/branch/log.ts';
import { type Secret, secretFrom } from '../../store/branch/secret.ts';
import { prepareHome } from '../../store/home.ts';
import { git } from '../../workspace/git/git.ts';
import { gitId } from '../../workspace/git/objects.ts';
import { fetchBranch, fetchCommit, fetchInto, originOf, pushCommit } from '../../workspace/git/remote.ts';
import { repositoryOf } from '../../workspace/git/repository.ts';
import { pathFrom, realPath } from '../../workspace/paths.ts';
import type { ProjectOptions } from '../api.ts';
import { openContext } from '../context.ts';

/** A clone of the repository whose branches keep the runs. Its own files, HEAD and branches are never changed. */
export interface Clone extends Whereabouts {
  root: string;
  secret: Secret;
  /** Fetches a branch, and gives its newest commit. */
  tip(branch: string): Promise<string | undefined>;
  /** Where two commits' histories part. */
  forkPoint(one: string, other: string): Promise<string>;
  /** Checks a commit out into a new folder, and gives the project root there. */
  checkOut(commit: string, folder: string): Promise<string>;
  /** A project root that holds a branch's newest commit. */
  filesOf(branch: string): Promise<{ root: string; commit: string }>;
  publish(commit: string, branch: string): Promise<void>;
  due(prefix: string): Promise<string[]>;
  /** Removes what was checked out. */
  close(): Promise<void>;
}

export async function openClone(given: ProjectOptions): Promise<Clone> {
  const { root, home, env } = openContext(given, {});
  const secret = secretFrom(env.HEDDLE_STATE_KEY);
  const options = { cwd: repositoryOf(root)?.top ?? root, env };
  const remote = await originOf(options);
  const folders = new Set<string>();
  const remove = async (folder: string): Promise<void> => {
    await git(['worktree', 'remove', '--force', folder], options).catch(() => {});
    rmSync(folder, { recursive: true, force: true });
  };
  const clone: Clone = {
    root,
    home,
    env,
    remote,
    secret,
    tip: (branch) => fetchBranch(remote, branch, options),
    async forkPoint(one, other) {
      const isShallow = (await gitId(['rev-parse', '--is-shallow-repository'], options)) === 'true';
      if (isShallow) await fetchInto(remote, [one, other], options, ['--unshallow']);
      return gitId(['merge-base', one, other], options);
    },
    async checkOut(commit, folder) {
      prepareHome(home);
      await fetchCommit(remote, commit, options);
      await remove(folder);
      folders.add(folder);
      await git(['worktree', 'add', '--quiet', '--force', '--detach', folder, commit], options);
      return realPath(join(folder, pathFrom(options.cwd, root) ?? ''));
    },
    async filesOf(branch) {
      const commit = await clone.tip(branch);
      if (!commit) throw new HeddleError('RUN-011', `"origin" has no branch ${branch}.`);
      if (commit === (await gitId(['rev-parse', 'HEAD'], options))) return { root, commit };
      prepareHome(home);
      return { root: await clone.checkOut(commit, mkdtempSync(join(home, 'checkout-'))), commit };
    },
    publish: (commit, branch) => pushCommit(remote, commit, branch, options),
    due: (prefix) => dueBranches(clone, prefix),
    async close() {
      for (const folder of folders) await remove(folder);
    },
  };
  return clone;
}
