import { mkdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { entriesOf, type GitOptions, git } from '../git/git.ts';
import { realPath } from '../paths.ts';
import { listing } from '../sandbox/protected-search.ts';

function emptyUnder(top: string, folder: string): string[] {
  const entries = listing(join(top, folder));
  if (entries.length === 0) return [folder];
  if (entries.some(({ name }) => name === '.git')) return [];
  const inner = entries.filter((entry) => entry.isDirectory() && entry.name !== 'node_modules');
  return inner.flatMap(({ name }) => emptyUnder(top, posix.join(folder, name)));
}

/** No git tree holds them, and a step may well make one for the next to fill. */
export async function emptyFolders(options: GitOptions): Promise<string[]> {
  const untracked = entriesOf(await git(['ls-files', '-z', '--others', '--directory', '--exclude-standard'], options));
  return untracked.flatMap((path) => (path.endsWith('/') ? emptyUnder(options.cwd, path.slice(0, -1)) : [])).sort();
}

export function makeFolders(top: string, folders: string[] = []): void {
  for (const folder of folders) {
    const path = join(realPath(top), folder);
    if (realPath(path) === path) mkdirSync(path, { recursive: true });
  }
}
