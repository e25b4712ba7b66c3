import { existsSync, lstatSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import type { Authority } from '../program/authority.ts';
import { HeddleError } from '../program/errors.ts';
import { mayRead, mayWrite } from '../program/grants.ts';
import { isEnvFile, isWithin, PROTECTED_FOLDERS } from '../program/path-patterns.ts';
import { sanction } from './sandbox/sanctions.ts';

const MOST_LINKS = 40;

/** For a look at a file that may be gone, or closed to us. */
export function orNothing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export function linkTarget(path: string): string | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : undefined;
  } catch {
    return undefined;
  }
}

export function isFolder(path: string): boolean {
  return orNothing(() => statSync(path, { throwIfNoEntry: false })?.isDirectory()) ?? false;
}

export function isThere(path: string): boolean {
  return existsSync(path) || linkTarget(path) !== undefined;
}

/** Where a path leads, whether or not anything is there yet. A dangling link is followed, as a write would. */
export function realPath(path: string, links = 0): string {
  try {
    return realpathSync.native(path);
  } catch {
    if (links > MOST_LINKS) throw new HeddleError('SEC-004', `${basename(path)} is a loop of symbolic links.`);
    if (dirname(path) === path) return path;
    const folder = realPath(dirname(path), links);
    const last = join(folder, basename(path));
    const target = linkTarget(last);
    return target === undefined ? last : realPath(resolve(folder, target), links + 1);
  }
}

/** The path from `root`, with `/` between its segments. There is none for a path outside it. */
export function pathFrom(root: string, path: string): string | undefined {
  const inner = relative(root, path).split(sep).join('/');
  return inner === '..' || inner.startsWith('../') || isAbsolute(inner) ? undefined : inner;
}

/** The real path of something that has to be inside `root`. Throws `SEC-004`. */
export function contain(root: string, path: string): string {
  if (path.includes('\0')) throw new HeddleError('SEC-004', 'A path cannot hold a NUL character.');
  const real = realPath(resolve(root, path));
  if (pathFrom(root, real) !== undefined) return real;
  throw new HeddleError('SEC-004', `${path} leads outside the workspace. Use a path inside it.`);
}

/** Where a protected folder is a link, its files have a second name, which is as protected as the first. */
export function protectedNames(root: string, real: string): string[] {
  return PROTECTED_FOLDERS.flatMap((folder) => {
    const target = realPath(join(root, folder));
    return isWithin(real, target) ? [folder + real.slice(target.length)] : [];
  });
}

/** The real path of a file that a step may read or write. `root` is a real path. Throws `SEC-004`. */
export function resolveInside(root: string, path: string, authority: Authority, mode: 'read' | 'write'): string {
  const real = contain(root, path);
  const names = [pathFrom(root, real) ?? ''];
  if (mode === 'write') names.push(...protectedNames(root, real));
  else if (isEnvFile(basename(path))) names.push(pathFrom(root, resolve(root, path)) ?? basename(path));
  const refusal = names.map((name) => (mode === 'read' ? mayRead : mayWrite)(authority, name)).find(Boolean);
  if (refusal) throw new HeddleError('SEC-004', refusal);
  if (mode === 'write') for (const name of names) sanction(root, name);
  return real;
}
