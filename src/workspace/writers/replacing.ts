import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { isThere, linkTarget, pathFrom, realPath } from '../paths.ts';

/** One name for all, so that what a crash left can be found. */
const UNFINISHED = '.heddle-merge.tmp';

function sync(path: string): void {
  const handle = fs.openSync(path, 'r');
  try {
    fs.fsyncSync(handle);
  } finally {
    fs.closeSync(handle);
  }
}

/** Makes the names of these files outlast a power cut. */
export function syncFolders(files: string[]): void {
  for (const folder of new Set(files.map((file) => dirname(file)))) if (fs.existsSync(`${folder}/`)) sync(folder);
}

function requireNoLinkAbove(path: string): void {
  if (realPath(dirname(path)) !== dirname(path)) throw new Error(`${dirname(path)} is a symbolic link`);
}

/** As git does, it removes the folders that this leaves empty. */
export function deleteFile(root: string, path: string): void {
  requireNoLinkAbove(path);
  fs.rmSync(path, { force: true });
  try {
    for (let folder = dirname(path); pathFrom(root, folder); folder = dirname(folder)) fs.rmdirSync(folder);
  } catch {
    // It holds other files.
  }
}

/** Removes what a crash left of a file that was being put at `path`. */
export function clearBeside(root: string, path: string): void {
  const unfinished = join(dirname(path), UNFINISHED);
  if (isThere(unfinished)) deleteFile(root, unfinished);
}

/** A file keeps who may read and write it, of which git knows nothing. */
function modeFor(old: fs.Stats | undefined, fresh: number): number {
  if (!old?.isFile()) return fresh;
  if ((old.mode & 0o100) === (fresh & 0o100)) return old.mode;
  return fresh & 0o100 ? old.mode | ((old.mode & 0o444) >> 2) : old.mode & ~0o111;
}

/** Puts a copy of a file or a link at `path`. A crash leaves the old one or the new, never a part. */
export function putFile(source: string, path: string): void {
  requireNoLinkAbove(path);
  fs.mkdirSync(dirname(path), { recursive: true });
  const old = fs.lstatSync(path, { throwIfNoEntry: false });
  if (old?.isDirectory()) fs.rmdirSync(path);
  const unfinished = join(dirname(path), UNFINISHED);
  const target = linkTarget(source);
  fs.rmSync(unfinished, { force: true });
  try {
    if (target === undefined) {
      fs.copyFileSync(source, unfinished);
      fs.chmodSync(unfinished, modeFor(old, fs.statSync(source).mode));
      sync(unfinished);
    } else fs.symlinkSync(target, unfinished);
    fs.renameSync(unfinished, path);
  } finally {
    fs.rmSync(unfinished, { force: true });
  }
}
