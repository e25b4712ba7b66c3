import { randomUUID } from 'node:crypto';
import { copyFileSync, mkdirSync, statSync, unlinkSync, utimesSync } from 'node:fs';
import { join, posix } from 'node:path';
import { isWithin } from '../../program/path-patterns.ts';
import { orNothing, pathFrom } from '../paths.ts';
import { inRun, type Site } from '../site.ts';
import { abridge, stampIfBulky } from './bulk.ts';
import { committedTreeLess } from './committed.ts';
import { entriesOf, type GitOptions, git } from './git.ts';
import { gitId } from './objects.ts';
import { idLengthIn, type Repository } from './repository.ts';
import { stage } from './staging.ts';

const UNMERGED = /^(U|.U|AA|DD)/;

/** Where one run works. */
export type RunPlace = Pick<Site, 'root' | 'home' | 'run' | 'env' | 'writer'>;

interface Wanted {
  /** Like every path here, from the top of the checkout. */
  folder: string;
  /** An entry of `folder`. */
  leftOut?: string;
  /** It will only be compared, so no file's content is stored. */
  toCompare?: boolean;
  /** It will only be shown in diffs, against the one that is `first`. */
  toShow?: 'first' | 'later';
  listIgnored?: boolean;
}

export interface Snapshot {
  tree: string;
  /** What no tree holds: ignored files and folders, and nested repositories. */
  ignored: string[];
}

/** New objects go to the run's folder, so the user's repository is only read. */
export function privately(site: RunPlace, { top, commonDir }: Repository, index?: string): GitOptions {
  const objects = inRun(site, 'objects');
  mkdirSync(objects, { recursive: true, mode: 0o700 });
  const variables = {
    GIT_OBJECT_DIRECTORY: objects,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: `"${join(commonDir, 'objects').replace(/["\\]/g, '\\$&')}"`,
    GIT_INDEX_FILE: index,
    GIT_OPTIONAL_LOCKS: '0',
  };
  return { cwd: top, env: site.env, variables };
}

/** The copy keeps its time, by which git knows which entries are too recent to trust. */
export function copyIndex(from: string, to: string): void {
  const stats = statSync(from, { throwIfNoEntry: false });
  if (!stats) return;
  copyFileSync(from, to);
  utimesSync(to, stats.atime, Math.floor(stats.mtimeMs / 1000));
}

/** Gives `body` an empty index, which is gone afterwards. */
export async function withIndex<T>(
  site: RunPlace,
  repository: Repository,
  body: (options: GitOptions, index: string) => Promise<T>,
): Promise<T> {
  // In a container the next process has the same id as the one that was killed, and left its index locked.
  const index = inRun(site, `index-${randomUUID()}`);
  try {
    return await body(privately(site, repository, index), index);
  } finally {
    orNothing(() => unlinkSync(index));
  }
}

/** `git status` is the one command that looks at the files on several threads. It is kept out of nested repositories. */
async function statusOf({ folder, listIgnored }: Wanted, options: GitOptions): Promise<string[]> {
  const flags = ['--porcelain', '-z', '-uall', '--no-renames', '--ignore-submodules=all', '--no-ahead-behind'];
  if (listIgnored) flags.push('--ignored=matching');
  return entriesOf(await git(['status', ...flags, ...(folder ? ['--', `:(literal)${folder}`] : [])], options));
}

/** The tracked and untracked files as they are now. There is none where git is missing, or will not work here. */
export function snapshotOf(site: RunPlace, repository: Repository, wanted: Wanted): Promise<Snapshot | undefined> {
  const { top, gitDir } = repository;
  const { folder, leftOut, toCompare, toShow } = wanted;
  const home = pathFrom(top, site.home);
  const borrowed = new Set(site.writer?.borrowed.map(({ path }) => pathFrom(top, path)));
  const isBorrowed = (path: string): boolean =>
    borrowed.has(path) || (path.includes('/') && isBorrowed(path.slice(0, path.lastIndexOf('/'))));
  const counts = (path: string): boolean => ![leftOut, home].some((each) => each && isWithin(path, each));
  return withIndex(site, repository, async (options, index) => {
    copyIndex(site.writer?.index ?? join(gitDir, 'index'), index);
    const tracked = async (path: string): Promise<string[]> =>
      entriesOf(await git(['ls-files', '-z', '--', `:(literal)${path}`], options));
    const found = await Promise.all([
      statusOf(wanted, options),
      home ? tracked(home) : [],
      toCompare && leftOut && !home ? committedTreeLess(folder, posix.basename(leftOut), options) : undefined,
    ]).catch(() => undefined);
    if (!found) return undefined;
    const [entries, ofHome, committed] = found;
    if (committed && !entries.some((entry) => counts(entry.slice(3)))) return { tree: committed, ignored: [] };
    const paths = (pattern: RegExp): string[] =>
      entries.flatMap((entry) => (pattern.test(entry) ? entry.slice(3).replace(/\/$/, '') : [])).filter(counts);
    const untracked = paths(/^\?\? .*[^/]$/s).filter((path) => borrowed.size === 0 || !isBorrowed(path));
    const stamp = toCompare ? stampIfBulky(top, untracked) : undefined;
    const bulk = { folder, marker: inRun(site, 'bulk'), isFirst: toShow === 'first' };
    const read = toShow ? await abridge(untracked, bulk, options) : stamp ? [] : untracked;
    // A file in conflict is not replaced along with its folder.
    const unmerged = entries.flatMap((entry) =>
      UNMERGED.test(entry) && !counts(entry.slice(3)) ? entry.slice(3) : [],
    );
    const cut = leftOut ? { path: leftOut, idLength: idLengthIn(repository) } : undefined;
    const changed = [...paths(/^.[^ ?!]/), ...read];
    await stage({ changed, dropped: [...ofHome, ...unmerged], cut, hashOnly: toCompare }, options);
    const write = ['write-tree', '--missing-ok', ...(folder ? [`--prefix=${folder}/`] : [])];
    const tree = await gitId(write, options).catch(async (error: unknown) => {
      if (!folder || (await tracked(folder)).length > 0) throw error;
      return gitId(['mktree'], options);
    });
    return { tree: stamp ? `${tree}+${stamp}` : tree, ignored: paths(/^(!!|\?\? .*\/$)/s) };
  });
}
