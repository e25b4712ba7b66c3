import { accessSync, closeSync, constants, existsSync, openSync, readSync, statSync } from 'node:fs';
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

/** The folders of the PATH that lie in a workspace of this process. */
const distrusted = new Set<string>();

export function distrust(root: string, env: Env): void {
  for (const folder of searchPath(env)) if (isWithin(folder, root)) distrusted.add(folder);
}

/** A program that Heddle runs outside the sandbox. It is never taken from `root`, and from another workspace only last. */
export function systemProgram(name: string, env: Env, root = '/'): string | undefined {
  return searchPath(env)
    .filter((folder) => isAbsolute(folder) && !folder.includes('/node_modules/') && !isWithin(folder, root))
    .sort((a, b) => Number(distrusted.has(a)) - Number(distrusted.has(b)))
    .map((folder) => resolve(folder, name))
    .find(isExecutable);
}

function firstBytes(file: string): string {
  try {
    const [descriptor, buffer] = [openSync(file, 'r'), Buffer.alloc(256)];
    const text = buffer.toString('utf8', 0, readSync(descriptor, buffer));
    closeSync(descriptor);
    return text;
  } catch {
    return '';
  }
}

/** Why a script's first line would not start it. The system reports that as if the script itself were missing. */
export function interpreterFault(script: string): string | undefined {
  const [, interpreter, rest = ''] = /^#![ \t]*(\/\S+)([^\n]*)\n/.exec(firstBytes(script)) ?? [];
  if (!interpreter) return undefined;
  if (rest === '\r' || (interpreter.endsWith('/env') && /^\s+\S+\r$/.test(rest)))
    return 'its lines end in CRLF. Save it with LF line endings.';
  return existsSync(interpreter) ? undefined : `its first line names ${interpreter}, which is not installed.`;
}
