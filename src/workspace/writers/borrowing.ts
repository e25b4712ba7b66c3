import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Borrowed } from '../../engine/writer-ports.ts';
import { isWithin } from '../../program/path-patterns.ts';
import { entriesOf, type GitOptions, git } from '../git/git.ts';
import { linkTarget, realPath } from '../paths.ts';
import { listing } from '../sandbox/protected-search.ts';
import type { Site } from '../site.ts';
import { borrowedAt } from './borrowed.ts';

/** A larger ignored file is linked, and so is read-only only in the sandbox. */
const LARGEST_COPY = 2 ** 20;

/** Their files are in no tree of the repository around them. */
export async function submodulesOf(options: GitOptions): Promise<string[]> {
  if (!fs.existsSync(join(options.cwd, '.gitmodules'))) return [];
  const query = ['config', '-z', '--no-includes', '--file', '.gitmodules', '--get-regexp', String.raw`\.path$`];
  const entries = entriesOf(await git(query, options).catch(() => ''));
  const paths = entries.map((entry) => `:(literal)${entry.slice(entry.indexOf('\n') + 1)}`);
  // An agent may have written that file, so only the index is believed.
  const staged =
    paths.length > 0 ? await git(['ls-files', '-z', '--stage', '--', ...paths], options).catch(() => '') : '';
  return entriesOf(staged).flatMap((entry) => /^160000 [^\t]+\t(.+)/s.exec(entry)?.[1] ?? []);
}

function place(source: string, path: string): Borrowed['as'] | undefined {
  const stats = fs.lstatSync(source, { throwIfNoEntry: false });
  const there = fs.lstatSync(path, { throwIfNoEntry: false });
  const isFree = !there || (there.isDirectory() && stats?.isDirectory() && listing(path).length === 0);
  if (!stats || !isFree || realPath(dirname(path)) !== dirname(path)) return undefined;
  fs.mkdirSync(stats.isDirectory() ? path : dirname(path), { recursive: true });
  if (stats.isDirectory()) {
    for (const { name } of listing(source)) if (name !== '.git') fs.symlinkSync(join(source, name), join(path, name));
    return 'folder';
  }
  if (stats.isFile() && stats.size <= LARGEST_COPY) {
    fs.copyFileSync(source, path);
    fs.chmodSync(path, stats.mode & 0o555);
    return 'copy';
  }
  fs.symlinkSync(linkTarget(source) ?? source, path);
  return 'link';
}

/** Gives the checkout at `top` the `paths` of the one at `from`, which is that of `site`. */
export function borrow(site: Site, from: string, top: string, paths: string[]): Borrowed[] {
  // Python makes these again, and there is one in every folder.
  const wanted = paths.filter((path) => basename(path) !== '__pycache__');
  return [...new Set(wanted)].flatMap((name) => {
    const [own, path] = [join(from, name), join(top, name)];
    if (isWithin(site.home, own)) return [];
    const above = borrowedAt(site.writer?.borrowed, own);
    const source = above ? above.source + own.slice(above.path.length) : own;
    try {
      const as = place(source, path);
      return as ? [{ path, source, lender: above?.lender ?? site.root, as }] : [];
    } catch (error) {
      // The user may not be able to read it either, or the tree has a file where its folder was.
      if (['EACCES', 'ENOENT', 'ENOTDIR', 'EEXIST'].includes((error as NodeJS.ErrnoException).code ?? '')) return [];
      throw error;
    }
  });
}
