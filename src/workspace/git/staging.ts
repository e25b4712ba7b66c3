import { accessSync, constants, lstatSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { realPath } from '../paths.ts';
import { entriesOf, type GitOptions, git } from './git.ts';

// `git add` would run `git status` in each nested repository, with whatever settings an agent has written there.

/** The files under `folder`, from the top of the checkout, which is `options.cwd`. Ignored ones are left out. */
export async function listFiles(
  folder: string,
  options: GitOptions,
): Promise<Record<'tracked' | 'modified' | 'untracked', string[]>> {
  const flags = ['-z', '-t', '--cached', '--modified', '--others', '--exclude-standard'];
  const entries = entriesOf(await git(['ls-files', ...flags, '--', `:(literal)${folder || '.'}`], options));
  const tagged = (tags: string): string[] =>
    entries.filter((entry) => tags.includes(entry.charAt(0)) && !entry.endsWith('/')).map((entry) => entry.slice(2));
  return { tracked: tagged('HSM'), modified: tagged('C'), untracked: tagged('?') };
}

function gitCanRead(path: string): boolean {
  try {
    if (realPath(dirname(path)) !== dirname(path)) return false;
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (stats?.isFile()) accessSync(path, constants.R_OK);
    return !stats || stats.isFile() || stats.isSymbolicLink() || stats.isDirectory();
  } catch {
    return false;
  }
}

interface Changes {
  /** Brought up to date. */
  changed: string[];
  /** Files that are taken out. */
  dropped?: string[];
  /** A folder that is taken out. It need not be listed first, since a file is put in its place and then dropped. */
  cut?: { path: string; idLength: number };
  /** No content is stored. */
  hashOnly?: boolean;
}

export async function stage({ changed, dropped = [], cut, hashOnly }: Changes, options: GitOptions): Promise<void> {
  const removed = cut ? [...dropped, cut.path] : dropped;
  if (changed.length + removed.length === 0) return;
  const standIn = cut ? ['--cacheinfo', '100644', '1'.repeat(cut.idLength), cut.path] : [];
  const drop = ['--force-remove', ...removed.map((path) => `./${path}`), '--no-force-remove'];
  const read = [...(hashOnly ? ['--info-only'] : []), '-z', '--stdin'];
  const args = ['update-index', '--add', '--remove', '--replace', ...standIn, ...drop, ...read];
  const update = (paths: string[]): Promise<string> =>
    git(args, { ...options, input: paths.map((path) => `${path}\0`).join('') });
  // One file that git cannot read must not hide all the other changes.
  await update(changed).catch(() => update(changed.filter((path) => gitCanRead(join(options.cwd, path)))));
}
