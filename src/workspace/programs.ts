import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, resolve } from 'node:path';
import { isWithin } from '../program/path-patterns.ts';
import type { Env } from './site.ts';

export function searchPath(env: Env): string[] {
  return (env.PATH ?? '/usr/bin:/bin').split(delimiter);
}

export function isExecutable(path: string): boolean {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** The file that starting `name` from `cwd` would run. */
export function findProgram(name: string, env: Env, cwd: string): string | undefined {
  const folders = name.includes('/') ? [''] : searchPath(env);
  return folders.map((folder) => resolve(cwd, folder, name)).find(isExecutable);
}

/** A program that Heddle runs outside the sandbox, so never from a folder that an agent may have written. */
export function systemProgram(name: string, env: Env, root = '/'): string | undefined {
  return searchPath(env)
    .filter((folder) => isAbsolute(folder) && !folder.includes('/node_modules/') && !isWithin(folder, root))
    .map((folder) => resolve(folder, name))
    .find(isExecutable);
}
