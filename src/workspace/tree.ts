import { copyFileSync, mkdirSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join, posix } from 'node:path';
import { isEnvFile, isWithin } from '../program/path-patterns.ts';
import { entriesOf, type GitOptions, git } from './git.ts';
import { pathFrom } from './paths.ts';
import type { Repository } from './repository.ts';
import { inRun, type Site } from './site.ts';
import { listFiles, stage } from './staging.ts';

/** Where one run works. */
export type RunPlace = Pick<Site, 'root' | 'home' | 'run' | 'env'>;

let indexes = 0;

/** New objects go to the run's folder, so the user's repository is only read. */
export function privately(site: RunPlace, { top, commonDir }: Repository, index?: string): GitOptions {
  const objects = inRun(site, 'objects');
  mkdirSync(objects, { recursive: true, mode: 0o700 });
  const variables = {
    GIT_OBJECT_DIRECTORY: objects,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: `"${join(commonDir, 'objects').replace(/["\\]/g, '\\$&')}"`,
    GIT_INDEX_FILE: index,
  };
  return { cwd: top, env: site.env, variables };
}

/** The copy keeps its time, by which git knows which entries are too recent to trust. */
function copyIndex(from: string, to: string): void {
  const stats = statSync(from, { throwIfNoEntry: false });
  if (!stats) return;
  copyFileSync(from, to);
  utimesSync(to, stats.atime, Math.floor(stats.mtimeMs / 1000));
}

/** There is none where git is missing, or will not work here. `whole` is all of the checkout, with `.heddle/`. */
export async function treeOf(site: RunPlace, repository: Repository, whole = false): Promise<string | undefined> {
  const { top, gitDir } = repository;
  const folder = whole ? '' : (pathFrom(top, site.root) ?? '');
  const index = inRun(site, `index-${process.pid}-${indexes++}`);
  const options = privately(site, repository, index);
  const leftOut = [whole ? '.git' : posix.join(folder, '.heddle'), pathFrom(top, site.home) || '.git'];
  const counts = (path: string): boolean => !leftOut.some((each) => isWithin(path, each));
  try {
    copyIndex(join(gitDir, 'index'), index);
    const files = await listFiles(folder, options).catch(() => undefined);
    if (!files) return undefined;
    const dropped = files.tracked.filter((path) => !counts(path));
    await stage([...files.modified, ...files.untracked].filter(counts), dropped, options);
    if (!folder) return (await git(['write-tree'], options)).trim();
    const left = await git(['ls-files', '--', `:(literal)${folder}`], options);
    return (await git(left ? ['write-tree', `--prefix=${folder}/`] : ['mktree'], options)).trim();
  } finally {
    rmSync(index, { force: true });
  }
}

export async function diffOf(site: Site, repository: Repository, from: string, to: string): Promise<string> {
  const options = privately(site, repository);
  const names = entriesOf(await git(['diff-tree', '-r', '-z', '--name-only', from, to], options));
  const hidden = names.filter((name) => isEnvFile(posix.basename(name))).map((name) => `:(exclude,literal)${name}`);
  const variables = {
    ...options.variables,
    GIT_CONFIG_PARAMETERS: "'core.quotePath=false' 'core.bigFileThreshold=8m'",
  };
  return git(['diff-tree', '-r', '-p', '-M', from, to, '--', ...hidden], { ...options, variables });
}
