import { lstatSync, mkdirSync, rmdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { PROTECTED_FOLDERS } from '../../program/path-patterns.ts';
import { isThere } from '../paths.ts';
import { pathOf } from './workspace-view.ts';

function make(path: string, isFolder: boolean, shared: string[]): string[] {
  const absent = !isThere(path);
  if (!absent && !shared.includes(path)) return [];
  const above = make(dirname(path), true, shared);
  if (absent && isFolder) mkdirSync(path);
  else if (absent) {
    writeFileSync(path, '', { flag: 'wx' });
    // Any write changes the time, which tells an unused file from one that was meant to be empty.
    utimesSync(path, 0, 0);
  }
  return [...above, path];
}

/**
 * Only what exists can be mounted, so an absent path that a command may write is made empty. Gives those that it relies
 * on, each after the folder that holds it. `shared` are those of other commands.
 */
export function makePlaceholders(root: string, patterns: string[], shared: string[]): string[] {
  const all: string[] = [];
  for (const pattern of patterns) {
    const path = pathOf(root, pattern);
    const isFolder = /(\*\*|\/)$/.test(pattern) || PROTECTED_FOLDERS.includes(pattern);
    if (path) all.push(...make(path, isFolder, shared));
  }
  return all;
}

export function removeIfUnused(path: string): void {
  try {
    const stats = lstatSync(path);
    if (stats.isDirectory()) rmdirSync(path);
    else if (stats.size === 0 && stats.mtimeMs === 0) rmSync(path);
  } catch {
    // The command has put it to use.
  }
}
