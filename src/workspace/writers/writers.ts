import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Workspace } from '../../engine/ports.ts';
import type { Worktree, Writers } from '../../engine/writer-ports.ts';
import { HeddleError } from '../../program/errors.ts';
import { git } from '../git/git.ts';
import { type Repository, repositoryOf } from '../git/repository.ts';
import { type Snapshot, snapshotOf } from '../git/snapshot.ts';
import { pathFrom } from '../paths.ts';
import { inRun, type Site } from '../site.ts';
import { arrivalOf, noteTree } from '../transfer/arrivals.ts';
import { inTurns } from '../turns.ts';
import { submodulesOf } from './borrowing.ts';
import { checkOut, findCheckout, mendAfterRestart, removeCheckout, slugOf } from './checkouts.ts';
import { land } from './landing.ts';
import { durably, prepareMerge, sealPatch } from './patches.ts';

async function wholeSnapshot(site: Site, repository: Repository | undefined): Promise<Snapshot> {
  const snapshot = repository && (await snapshotOf(durably(site), repository, { folder: '', listIgnored: true }));
  if (snapshot) return snapshot;
  throw new HeddleError('RUN-009', `git cannot read the files of ${site.root}. "git status" there says why.`);
}

/** Git may refuse a repository, and a project in an ignored folder is no part of the one around it. */
function isWatched({ root, env }: Site, { top }: Repository): Promise<boolean> {
  const ignored = ['ls-files', '--others', '--ignored', '--exclude-standard', '--directory'];
  const folder = pathFrom(top, root);
  return git(folder ? [...ignored, '-z', '--', `:(literal)${folder}`] : ['rev-parse'], { cwd: top, env }).then(
    (listed) => !listed.split('\0').some((path) => path && `${folder}/`.startsWith(path)),
    () => false,
  );
}

/** There are none where git does not watch the workspace. `open` makes a workspace of a worktree. */
export async function openWriters(
  site: Site,
  repository: Repository,
  open: (site: Site) => Workspace,
): Promise<Writers | undefined> {
  if (!(await isWatched(site, repository))) return undefined;
  const inTurn = inTurns();
  let ignored: string[] | undefined;
  const read = async (): Promise<string> => {
    const options = { cwd: repository.top, env: site.env };
    const [found, submodules] = await Promise.all([wholeSnapshot(site, repository), submodulesOf(options)]);
    ignored = [...found.ignored, ...submodules];
    return noteTree(site, found.tree);
  };
  // Writers that start together share a snapshot, but never one that began before they asked.
  let next: Promise<string> | undefined;
  const snapshot = (): Promise<string> =>
    (next ??= inTurn(() => {
      next = undefined;
      return read();
    }));
  const worktreeAt = (inner: Site): Worktree => ({
    workspace: open(inner),
    snapshot: async () => noteTree(site, (await wholeSnapshot(inner, repositoryOf(inner.root))).tree),
  });
  const writers: Writers = {
    snapshot,
    async checkOut(name, tree) {
      if (!ignored) await snapshot();
      return worktreeAt(await checkOut(site, repository, { name, tree, ignored: ignored ?? [] }));
    },
    async find(name) {
      const inner = findCheckout(site, repository, name);
      const arrived = inner ? undefined : arrivalOf(site, slugOf(name));
      if (arrived) return writers.checkOut(name, arrived);
      if (inner) await mendAfterRestart(site, repository, name);
      return inner && worktreeAt(inner);
    },
    remove: (name) => removeCheckout(site, name),
    seal: (draft) => sealPatch(site, repository, draft),
    keep(name, patch) {
      const file = inRun(site, 'patches', `${slugOf(name)}.patch`);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, patch, { flush: true });
      return file;
    },
    async prepare(patch, authority) {
      const merge = await prepareMerge(site, repository, { from: await snapshot(), patch, authority });
      noteTree(site, merge.to);
      return merge;
    },
    land: (name, merge) => inTurn(() => land(site, repository, { ...merge, name }, read)),
  };
  return writers;
}
