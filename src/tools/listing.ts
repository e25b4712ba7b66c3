import { lstatSync, type Stats, statSync } from 'node:fs';
import { devNull } from 'node:os';
import { join, posix } from 'node:path';
import picomatch from 'picomatch';
import type { ToolContext } from '../engine/ports.ts';
import { mayRead } from '../program/grants.ts';
import { entriesOf, type GitOptions, git } from '../workspace/git/git.ts';
import { contain, pathFrom } from '../workspace/paths.ts';
import { systemProgram } from '../workspace/programs.ts';
import { locate, onDisk, type Place, rootFor } from './files.ts';

export interface Listing extends Pick<Place, 'root'> {
  /** The folder or file that was asked for. Like each path here, it starts at the root. */
  base: string;
  /** Sorted, and all of them readable. */
  files: { path: string; stats: Stats }[];
  /** A path as the caller can pass it to another tool. */
  shown: (path: string) => string;
}

/** Git fails where it finds no path, or no repository. */
async function gitPaths(args: string[], options: Omit<GitOptions, 'env'>): Promise<string[]> {
  const { env } = process;
  try {
    return entriesOf(await git(args, { ...options, env }));
  } catch (error) {
    options.signal?.throwIfAborted();
    if (!systemProgram('git', env, options.cwd)) throw error;
    return [];
  }
}

/** Heeds only the .gitignore files inside the folder, and reads the settings of no repository there. */
async function looseFiles(root: string, folder: string, signal: AbortSignal): Promise<string[]> {
  // Outside a repository git can list only by way of grep: these are the files that lack a text which none has.
  const args = ['grep', '--no-index', '--exclude-standard', '--no-color', '-zLF', '-e', crypto.randomUUID()];
  const paths = await gitPaths(args, { cwd: join(root, folder), signal, variables: { GIT_DIR: devNull } });
  return paths.map((path) => posix.join(folder, path));
}

async function filesUnder(root: string, folder: string, signal: AbortSignal): Promise<string[]> {
  const args = ['ls-files', '-z', '--cached', '--others', '--exclude-standard', '--', `:(literal)${folder || '.'}`];
  const paths = await gitPaths(args, { cwd: root, signal });
  // A folder that is itself ignored, such as a dependency, was asked for by name.
  return paths.length > 0 ? paths : looseFiles(root, folder, signal);
}

/** A glob is tried from the root and from the folder, since callers write both. */
function matcher(glob: string | undefined, base: string): (path: string) => boolean {
  if (!glob) return () => true;
  const options = { dot: true, basename: !glob.includes('/') };
  const negated = /^![^(]/.test(glob);
  const matches = picomatch(negated ? glob.slice(1) : glob, options);
  return (path) => negated !== (matches(path) || (base !== '' && matches(path.slice(base.length + 1))));
}

function linkStats(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** The files under a path that git does not ignore and that the caller may read. Links are not followed. */
export async function listing(
  { path, glob }: { path?: string; glob?: string },
  context: ToolContext,
): Promise<Listing> {
  const asked = path || '.';
  const { root, authority } = rootFor(asked, context);
  const real = contain(root, asked);
  const base = pathFrom(root, real) ?? '';
  // A folder that may not be read can still hold files that may.
  const isFolder = linkStats(real)?.isDirectory();
  if (!isFolder) onDisk('read', asked, () => statSync(locate(asked, context, 'read').real));

  const { workspace } = context;
  const isRefused = (file: string): boolean =>
    Boolean(mayRead(authority, file) ?? (root === workspace.root && workspace.offLimits(file, 'read', authority)));
  const wanted = matcher(glob, base);
  const found = new Map<string, Stats>();
  const queue = isFolder ? await filesUnder(root, base, context.signal) : [base];
  for (const file of queue) {
    const stats = linkStats(join(root, file));
    // Git names a submodule or a nested repository, and leaves out its files.
    if (stats?.isDirectory()) for (const inner of await looseFiles(root, file, context.signal)) queue.push(inner);
    else if (stats && wanted(file) && !isRefused(file)) found.set(file, stats);
  }
  // An empty list would pass for an empty folder.
  if (found.size === 0 && queue.every(isRefused)) locate(asked, context, 'read');
  const files = [...found.keys()].sort().map((file) => ({ path: file, stats: found.get(file) as Stats }));
  return {
    root,
    base,
    files,
    shown: (file) => (root === workspace.runDir ? join(root, file) : file),
  };
}
