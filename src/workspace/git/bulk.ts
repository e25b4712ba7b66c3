import { lstatSync, type Stats, statSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { sha256 } from '../../program/digest.ts';
import { type GitOptions, git } from './git.ts';
import { gitId } from './objects.ts';

// A data set or a build that nobody has ignored must not be read for each run.

const MOST_READ = { files: 2000, bytes: 32 * 2 ** 20 };
const LIST = 'untracked files that were not read';

function statsOf(top: string, paths: string[]): (Stats | undefined)[] {
  return paths.map((path) => lstatSync(join(top, path), { throwIfNoEntry: false }));
}

function isBulky(all: (Stats | undefined)[]): boolean {
  return all.length > MOST_READ.files || all.reduce((sum, stats) => sum + (stats?.size ?? 0), 0) > MOST_READ.bytes;
}

/** Stands for a bulk of files by their sizes and times. */
export function stampIfBulky(top: string, paths: string[]): string | undefined {
  const all = statsOf(top, paths);
  if (!isBulky(all)) return undefined;
  return sha256(all.map((stats, at) => `${paths[at]}\0${stats?.size} ${stats?.ino} ${stats?.ctimeMs}`).join('\0'));
}

/**
 * Where a run began among a bulk of untracked files, its trees only list those that have not changed since: a diff then
 * has an edited one as new, and a deleted one as a line of the list. Stages the list, and gives the files to be read.
 * `marker` is a file whose time is that beginning.
 */
export async function abridge(
  untracked: string[],
  { folder, marker, isFirst }: { folder: string; marker: string; isFirst: boolean },
  options: GitOptions,
): Promise<string[]> {
  if (isFirst && isBulky(statsOf(options.cwd, untracked))) writeFileSync(marker, '');
  const began = statSync(marker, { throwIfNoEntry: false })?.ctimeMs;
  if (began === undefined) return untracked;
  const isOld = statsOf(options.cwd, untracked).map((stats) => stats && stats.ctimeMs < began);
  const input = untracked.flatMap((path, at) => (isOld[at] ? `${path}\n` : [])).join('');
  const blob = await gitId(['hash-object', '-w', '--stdin'], { ...options, input });
  await git(['update-index', '--add', '--cacheinfo', `100644,${blob},${posix.join(folder, LIST)}`], options);
  return untracked.filter((_, at) => !isOld[at]);
}
