import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../../program/digest.ts';
import { type GitOptions, git } from '../git/git.ts';
import { readObjects, writeTree } from '../git/objects.ts';

// A git tree cannot hold an empty folder or a `.git`, and applies attributes, so `run.dir` travels as a list.

/** A folder, unless it has a `blob` or a `link`. Each stands before what is inside it. */
export interface Artifact {
  path: string;
  mode: number;
  blob?: string;
  link?: string;
}

/** A file's times cannot yet tell that it has changed again, so soon after a change. */
const SETTLE_MS = 2000;
const BATCH_FILES = 64;
/** A worker sees one for each run, for as long as it lives. */
const MOST_FOLDERS = 100;

/** The blobs that earlier captures made of each folder's files, by what `stat` said. */
const hashed = new Map<string, Map<string, string>>();

function quoted(path: string): string {
  return `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"\n`;
}

function listed(folder: string, under = ''): { artifact: Artifact; stamp?: string; isSettled?: boolean }[] {
  return readdirSync(join(folder, under))
    .sort()
    .flatMap((name) => {
      const path = join(under, name);
      const stats = lstatSync(join(folder, path), { throwIfNoEntry: false });
      if (!stats) return [];
      const artifact = { path, mode: stats.mode & 0o777 };
      if (stats.isDirectory()) return [{ artifact }, ...listed(folder, path)];
      if (stats.isSymbolicLink()) return [{ artifact: { ...artifact, link: readlinkSync(join(folder, path)) } }];
      const stamp = `${path} ${stats.ino} ${stats.size} ${stats.ctimeMs}`;
      return stats.isFile() ? [{ artifact, stamp, isSettled: stats.ctimeMs < Date.now() - SETTLE_MS }] : [];
    });
}

/** `tree` holds every blob, under a name that stays the same, by which git finds what to take a delta against. */
export async function saveArtifacts(
  folder: string,
  options: GitOptions,
): Promise<{ artifacts: Artifact[]; tree: string }> {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const all = listed(folder);
  const files = all.filter(({ stamp }) => stamp !== undefined);
  for (const { artifact, stamp = '' } of files) artifact.blob = hashed.get(folder)?.get(stamp);
  const changed = files.map(({ artifact }) => artifact).filter(({ blob }) => !blob);
  if (changed.length > 0) {
    const input = changed.map(({ path }) => quoted(join(folder, path))).join('');
    const blobs = (await git(['hash-object', '-w', '--no-filters', '--stdin-paths'], { ...options, input })).split(
      '\n',
    );
    for (const [at, artifact] of changed.entries()) artifact.blob = blobs[at];
  }
  const settled = files.filter(({ isSettled }) => isSettled);
  hashed.delete(folder);
  if (settled.length > 0) {
    hashed.set(folder, new Map(settled.map(({ artifact, stamp = '' }) => [stamp, artifact.blob as string])));
  }
  const [oldest] = hashed.keys();
  if (oldest && hashed.size > MOST_FOLDERS) hashed.delete(oldest);
  const tree = await writeTree(
    files.map(({ artifact }) => [sha256(artifact.path), 'blob', artifact.blob as string]),
    options,
  );
  return { artifacts: all.map(({ artifact }) => artifact), tree };
}

/** Replaces all that is in `folder`. */
export async function restoreArtifacts(folder: string, artifacts: Artifact[], options: GitOptions): Promise<void> {
  hashed.delete(folder);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const folders = artifacts.filter(({ blob, link }) => blob === undefined && link === undefined);
  for (const { path } of folders) mkdirSync(join(folder, path));
  const files = artifacts.filter(({ blob }) => blob !== undefined);
  for (let from = 0; from < files.length; from += BATCH_FILES) {
    const batch = files.slice(from, from + BATCH_FILES);
    const contents = await readObjects(
      batch.map(({ blob }) => blob as string),
      options,
    );
    for (const [at, { path, mode }] of batch.entries()) {
      writeFileSync(join(folder, path), contents[at] as Buffer);
      chmodSync(join(folder, path), mode);
    }
  }
  for (const { path, link } of artifacts) if (link !== undefined) symlinkSync(link, join(folder, path));
  for (const { path, mode } of folders.toReversed()) chmodSync(join(folder, path), mode);
}
