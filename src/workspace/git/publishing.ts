import { join } from 'node:path';
import type { SecretSources } from '../secrets.ts';
import { gitId } from './objects.ts';
import { fetchBranch, pushCommit, type Remote } from './remote.ts';
import { type Repository, repositoryOf } from './repository.ts';
import { copyIndex, type RunPlace, withIndex } from './snapshot.ts';
import { commitFiles, commitWorktree } from './worktree.ts';

/**
 * Pushes all the workspace's changes to the run's branch. A run that works in the user's own checkout has no branch
 * here, and leaves that checkout's HEAD, index and branches as they are.
 */
export async function publishWorkspace(
  place: RunPlace & SecretSources & { branch?: string },
  remote: Remote,
  message: string,
): Promise<{ branch: string; commit: string }> {
  const { root, env, branch = `heddle/${place.run}` } = place;
  if (place.branch) await commitWorktree(root, message, place);
  const repository = repositoryOf(root) as Repository;
  return withIndex(place, repository, async (options, index) => {
    let commit = await gitId(['rev-parse', '--verify', 'HEAD'], { cwd: root, env });
    if (!place.branch) {
      copyIndex(join(repository.gitDir, 'index'), index);
      const parent = (await fetchBranch(remote, branch, options)) ?? commit;
      commit = (await commitFiles(parent, message, place, options)) ?? parent;
    }
    await pushCommit(remote, commit, branch, options);
    return { branch, commit };
  });
}
