import { join, posix } from 'node:path';
import { isEnvFile } from '../../program/path-patterns.ts';
import { pathFrom } from '../paths.ts';
import { inRun, type Site } from '../site.ts';
import { entriesOf, git } from './git.ts';
import type { Repository } from './repository.ts';
import { privately, type RunPlace, snapshotOf } from './snapshot.ts';

function projectOf({ root }: RunPlace, { top }: Repository): { folder: string; leftOut: string } {
  const folder = pathFrom(top, root) ?? '';
  return { folder, leftOut: posix.join(folder, '.heddle') };
}

/** There is none where git is missing, or will not work here. It is all of the checkout, with `.heddle/`. */
export async function treeOf(site: RunPlace, repository: Repository): Promise<string | undefined> {
  return (await snapshotOf(site, repository, { folder: '' }))?.tree;
}

export async function shownTreeOf(
  site: RunPlace,
  repository: Repository,
  isFirst = false,
): Promise<string | undefined> {
  return (await snapshotOf(site, repository, { ...projectOf(site, repository), toShow: isFirst ? 'first' : 'later' }))
    ?.tree;
}

export async function stampOf(site: RunPlace, repository: Repository): Promise<string | undefined> {
  return (await snapshotOf(site, repository, { ...projectOf(site, repository), toCompare: true }))?.tree;
}

export async function diffOf(site: Site, repository: Repository, from: string, to: string): Promise<string> {
  const options = privately(site, repository);
  const names = entriesOf(await git(['diff-tree', '-r', '-z', '--name-only', from, to], options));
  const hidden = names.filter((name) => isEnvFile(posix.basename(name))).map((name) => `:(exclude,literal)${name}`);
  // Away from the checkout and its index, no .gitattributes that an agent wrote can pass text off as binary.
  const away = inRun(site, 'objects');
  const variables = {
    ...options.variables,
    GIT_DIR: repository.gitDir,
    GIT_WORK_TREE: away,
    GIT_INDEX_FILE: join(away, 'no-index'),
    GIT_CONFIG_PARAMETERS: "'core.quotePath=false' 'core.bigFileThreshold=8m'",
  };
  return git(['diff-tree', '-r', '-p', '-M', from, to, '--', ...hidden], { ...options, cwd: away, variables });
}
