import { existsSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { sha256 } from '../../program/digest.ts';
import { isEnvFile } from '../../program/path-patterns.ts';
import { entriesOf, gitSync } from '../git/git.ts';
import type { Repository } from '../git/repository.ts';
import { copyIndex } from '../git/snapshot.ts';
import { pathFrom } from '../paths.ts';
import { inRun, type Site } from '../site.ts';
import { type Mount, mountAt } from './mounts.ts';
import { listing } from './protected-search.ts';

const latest = new WeakMap<Site, { stamp: string; copy?: string }>();

/** Spares most repositories a git process. Only git can tell where the index is split, or abbreviates its paths (version 4). */
function mayList(gitDir: string, paths: string[]): boolean {
  if (listing(gitDir).some(({ name }) => name.startsWith('sharedindex.'))) return true;
  const bytes = readFileSync(join(gitDir, 'index'));
  return bytes[7] === 4 || paths.some((path) => bytes.includes(`${path}\0`));
}

function copyAssumingUnchanged(site: Site, { top, gitDir }: Repository, paths: string[]): string | undefined {
  if (!mayList(gitDir, paths)) return undefined;
  const copy = inRun(site, `hidden-index-${sha256(top + paths.join()).slice(0, 12)}`);
  const draft = `${copy}.${crypto.randomUUID()}`;
  const options = { cwd: top, env: site.env, variables: { GIT_INDEX_FILE: draft } };
  try {
    copyIndex(join(gitDir, 'index'), draft);
    const tracked = entriesOf(gitSync(['ls-files', '-z', '--', ...paths.map((path) => `:(literal)${path}`)], options));
    if (tracked.length === 0) return undefined;
    // With the first alone, `git grep` would search their committed text. A sparse checkout drops the second.
    for (const flag of ['--assume-unchanged', '--skip-worktree']) {
      gitSync(['update-index', flag, '--', ...tracked], options);
    }
    renameSync(draft, copy);
    return copy;
  } catch {
    // The files are hidden all the same.
    return undefined;
  } finally {
    rmSync(draft, { force: true });
  }
}

/**
 * Git would take a tracked `.env` file that is hidden for an edited one, and `git diff` would print its values. So the
 * command sees an index in which such files are assumed to be unchanged.
 */
export function indexFor(mounts: Mount[], site: Site, repository: Repository): Mount[] {
  const path = join(repository.gitDir, 'index');
  const hidden = mounts
    .filter((mount) => mount.access === 'hidden' && isEnvFile(basename(mount.path)))
    .flatMap((mount) => pathFrom(repository.top, mount.path) || []);
  if (hidden.length === 0 || mountAt(mounts, path)?.access !== 'read' || !existsSync(path)) return [];
  const { ino, ctimeMs } = statSync(path);
  const stamp = [ino, ctimeMs, ...hidden].join('\0');
  if (latest.get(site)?.stamp !== stamp)
    latest.set(site, { stamp, copy: copyAssumingUnchanged(site, repository, hidden) });
  const from = latest.get(site)?.copy;
  return from ? [{ path, access: 'read', from }] : [];
}
