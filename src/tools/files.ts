import fs from 'node:fs';
import { dirname, isAbsolute, join, resolve, sep } from 'node:path';
import type { ToolContext } from '../engine/ports.ts';
import { type Authority, USER_AUTHORITY } from '../program/authority.ts';
import { sha256 } from '../program/digest.ts';
import { HeddleError } from '../program/errors.ts';
import { pathFrom, resolveInside } from '../workspace/paths.ts';
import { borrowedAt } from '../workspace/writers/borrowed.ts';

const MAX_FILE_MB = 64;
export const MAX_FILE_BYTES = MAX_FILE_MB * 2 ** 20;

/** A path that the caller may use. */
export interface Place {
  /** As the caller wrote it. */
  path: string;
  real: string;
  /** The workspace, the one whose ignored files it borrows, or the run's folder. */
  root: string;
  authority: Authority;
}

/** `permits` speak of the workspace, so they have no say in the run's own folder. */
export function rootFor(path: string, { workspace, authority }: ToolContext): Pick<Place, 'root' | 'authority'> {
  const { runDir } = workspace;
  const lent = isAbsolute(path) ? undefined : borrowedAt(workspace.borrowed, join(workspace.root, path));
  if (lent && lent.as !== 'copy') return { root: lent.lender, authority };
  if (!isAbsolute(path) || !`${path}${sep}`.startsWith(`${runDir}${sep}`)) return { root: workspace.root, authority };
  fs.mkdirSync(runDir, { recursive: true });
  return { root: runDir, authority: USER_AUTHORITY };
}

export function locate(path: string, context: ToolContext, mode: 'read' | 'write'): Place {
  if (mode === 'write' && context.readOnly) {
    throw new HeddleError('SEC-004', `This agent only reads, so it cannot write ${path}.`);
  }
  const { workspace } = context;
  if (mode === 'write' && borrowedAt(workspace.borrowed, resolve(workspace.root, path))) {
    throw new HeddleError('SEC-004', `${path} is ignored by git, so it is read-only in this worktree.`);
  }
  const { root, authority } = rootFor(path, context);
  const real = resolveInside(root, path, authority, mode);
  const refusal = root === workspace.root && workspace.offLimits(pathFrom(root, real) ?? '', mode, authority);
  if (refusal) throw new HeddleError('SEC-004', refusal);
  return { path, root, authority, real };
}

const FAULTS: Record<string, string> = {
  ENOENT: 'there is no such file or folder. list_files shows what there is',
  ENOTDIR: 'a part of that path is a file, not a folder',
  EEXIST: 'a part of that path is a file, not a folder',
  EACCES: 'its file mode does not allow that',
  ENAMETOOLONG: 'the name is too long',
  ENOSPC: 'the disk is full',
};

/** Puts the system's errors in words, with the path as the caller knows it. */
export function onDisk<T>(verb: string, path: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    const { errno, code = '' } = error as NodeJS.ErrnoException;
    if (errno === undefined) throw error;
    throw new HeddleError('RUN-001', `Cannot ${verb} ${path}: ${FAULTS[code] ?? code}.`);
  }
}

function requireFile(path: string, stats: fs.Stats): void {
  if (stats.isDirectory()) throw new HeddleError('RUN-001', `${path} is a folder. list_files shows what is in it.`);
  if (!stats.isFile()) throw new HeddleError('RUN-001', `${path} is not a regular file.`);
}

/** Git's test. */
export function isBinary(bytes: Uint8Array): boolean {
  return bytes.subarray(0, 8000).includes(0);
}

export function readTextBytes({ path, real }: Place): Buffer {
  return onDisk('read', path, () => {
    const stats = fs.statSync(real);
    requireFile(path, stats);
    if (stats.size > MAX_FILE_BYTES) {
      throw new HeddleError('RUN-001', `${path} is larger than ${MAX_FILE_MB} MB. Take a part of it with a command.`);
    }
    const bytes = fs.readFileSync(real);
    if (isBinary(bytes))
      throw new HeddleError('RUN-001', `${path} is a binary file of ${bytes.length} bytes, not text.`);
    return bytes;
  });
}

/** A crash leaves the old content or the new, never a part. True if the file is new. */
export function replaceFile({ path, real }: Place, content: string, key: string): boolean {
  return onDisk('write', path, () => {
    fs.mkdirSync(dirname(real), { recursive: true });
    const old = fs.statSync(real, { throwIfNoEntry: false });
    if (old) {
      requireFile(path, old);
      fs.accessSync(real, fs.constants.W_OK);
    }
    // Named after the call, so that its repeat clears away what a crash left.
    const draft = join(dirname(real), `.heddle-${sha256(key).slice(0, 12)}.tmp`);
    fs.rmSync(draft, { force: true });
    try {
      fs.writeFileSync(draft, content, { flag: 'wx', flush: true, mode: old?.mode });
      if (old) fs.chmodSync(draft, old.mode);
      fs.renameSync(draft, real);
    } finally {
      fs.rmSync(draft, { force: true });
    }
    return !old;
  });
}
