import fs from 'node:fs';
import { dirname, join } from 'node:path';
import type { Merge } from '../../engine/writer-ports.ts';
import { HeddleError, messageOf } from '../../program/errors.ts';
import { git } from '../git/git.ts';
import { gitId } from '../git/objects.ts';
import { type Repository, repositoryOf } from '../git/repository.ts';
import { privately, type RunPlace, withIndex } from '../git/snapshot.ts';
import { stage } from '../git/staging.ts';
import { pathFrom, realPath } from '../paths.ts';
import { listing } from '../sandbox/protected-search.ts';
import { sanction } from '../sandbox/sanctions.ts';
import { inRun } from '../site.ts';
import { removeFolder, slugOf } from './checkouts.ts';
import { type Change, changesOf, DELETED } from './patches.ts';
import { clearBeside, deleteFile, putFile, syncFolders } from './replacing.ts';

/** On disk before the first file changes. Its name ends in `.begun`, and in `.done` after the last. */
interface Intent extends Pick<Merge, 'from' | 'to'> {
  root: string;
}

/** `tree`, with `changes` as they are on disk. The files are read, even those that git ignores or assumes unchanged. */
function asOnDisk(site: RunPlace, repository: Repository, tree: string, changes: Change[]): Promise<string> {
  return withIndex(site, repository, async (options) => {
    await git(['read-tree', tree], options);
    const isFile = ({ path }: Change): boolean => {
      const file = join(repository.top, path);
      if (realPath(dirname(file)) !== dirname(file) || !fs.existsSync(`${dirname(file)}/`)) return false;
      return fs.lstatSync(file, { throwIfNoEntry: false })?.isDirectory() === false;
    };
    const [present, absent] = [[], []] as [string[], string[]];
    for (const change of changes) (isFile(change) ? present : absent).push(change.path);
    await stage({ changed: present, dropped: absent, hashOnly: true }, options);
    return gitId(['write-tree', '--missing-ok'], options);
  });
}

/** Each file is replaced whole. Git writes them aside first, so that line endings and filters are as in a checkout. */
async function write(site: RunPlace, repository: Repository, tree: string, changes: Change[]): Promise<void> {
  const { top } = repository;
  const written = changes.filter(({ mode }) => mode !== DELETED).map(({ path }) => path);
  await withIndex(site, repository, async (options, index) => {
    const aside = inRun(site, 'writers', slugOf(index));
    try {
      await git(['read-tree', tree], options);
      const input = written.map((path) => `${path}\0`).join('');
      await git(['checkout-index', '-f', '-z', '--stdin', `--prefix=${aside}/`], { ...options, input });
      for (const { path, mode } of changes) if (mode === DELETED) deleteFile(site.root, join(top, path));
      for (const path of written) putFile(join(aside, path), join(top, path));
      for (const { path } of changes) sanction(site.root, pathFrom(site.root, join(top, path)) ?? '');
      syncFolders(changes.map(({ path }) => join(top, path)));
    } finally {
      fs.rmSync(aside, { recursive: true, force: true });
    }
  });
}

/** How the files that differ between two trees stand on disk, against each of them. */
async function standing(site: RunPlace, repository: Repository, { from, to }: Pick<Merge, 'from' | 'to'>) {
  const options = privately(site, repository);
  const changes = await changesOf(from, to, options);
  for (const { path } of changes) clearBeside(site.root, join(repository.top, path));
  const now = await asOnDisk(site, repository, from, changes);
  const [back, onward] = await Promise.all([changesOf(now, from, options), changesOf(now, to, options)]);
  return { back, onward, pending: new Set(onward.map(({ path }) => path)) };
}

/** Makes the change between two trees, whatever else has changed. Gives the files that are in its way, if any. */
export async function carryOver(site: RunPlace, repository: Repository, from: string, to: string): Promise<string[]> {
  const { back, onward, pending } = await standing(site, repository, { from, to });
  const edited = back.map(({ path }) => path).filter((path) => pending.has(path));
  if (edited.length === 0) await write(site, repository, to, onward);
  return edited;
}

/** Completes a merge that was cut short. With `undo`, or if one of its files has been edited since, it is taken back. */
async function settle(site: RunPlace, repository: Repository, { from, to }: Intent, undo: boolean): Promise<boolean> {
  const { back, onward, pending } = await standing(site, repository, { from, to });
  const landed = back.filter(({ path }) => !pending.has(path));
  const completes = !undo && landed.length === back.length;
  await (completes ? write(site, repository, to, onward) : write(site, repository, from, landed));
  return completes;
}

/** `current` gives the workspace's tree. */
export async function land(
  site: RunPlace,
  repository: Repository,
  { name, from, to }: Pick<Merge, 'from' | 'to'> & { name: string },
  current: () => Promise<string>,
): Promise<boolean> {
  const file = inRun(site, 'merges', slugOf(name));
  if (fs.existsSync(`${file}.done`)) return true;
  const options = privately(site, repository);
  const changes = await changesOf(from, to, options);
  const [now, onDisk] = await Promise.all([current(), asOnDisk(site, repository, from, changes)]);
  if (now !== from) return false;
  if (onDisk !== from) {
    const paths = (await changesOf(from, onDisk, options)).map(({ path }) => path).join(', ');
    throw new HeddleError('RUN-009', `Its patch would overwrite what git does not watch in the workspace: ${paths}.`);
  }
  const intent: Intent = { root: site.root, from, to };
  fs.mkdirSync(dirname(file), { recursive: true });
  fs.writeFileSync(file, JSON.stringify(intent), { flush: true });
  fs.renameSync(file, `${file}.begun`);
  syncFolders([file, dirname(file)]);
  try {
    await write(site, repository, to, changes);
  } catch (error) {
    await settle(site, repository, intent, true);
    fs.rmSync(`${file}.begun`);
    throw new HeddleError('RUN-009', `Its changes cannot be written to the workspace: ${messageOf(error)}.`);
  }
  fs.renameSync(`${file}.begun`, `${file}.done`);
  return true;
}

/** Comes before all else when a run is taken up, so that nothing sees half a merge. */
export async function finishLandings(run: Omit<RunPlace, 'root'>): Promise<void> {
  for (const { name } of listing(inRun(run, 'merges')).filter((entry) => entry.name.endsWith('.begun'))) {
    const file = inRun(run, 'merges', name);
    const intent = JSON.parse(fs.readFileSync(file, 'utf8')) as Intent;
    const repository = fs.existsSync(intent.root) ? repositoryOf(intent.root) : undefined;
    const completed = repository && (await settle({ ...run, root: intent.root }, repository, intent, false));
    if (completed) fs.renameSync(file, file.replace(/begun$/, 'done'));
    else fs.rmSync(file);
  }
}

/** For a run that has ended. The patches that were kept stay. */
export function removeWriters(run: Pick<RunPlace, 'home' | 'run'>): Promise<void> {
  return removeFolder(inRun(run, 'writers'));
}
