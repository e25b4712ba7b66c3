import { join } from 'node:path';
import { isWithin, PROTECTED_FOLDERS } from '../../program/path-patterns.ts';

const latest = new Map<string, number>();

/** Notes a rightful write, so that a confined command which runs at the same time is not blamed for the folder. */
export function sanction(root: string, path: string): void {
  for (const name of PROTECTED_FOLDERS) if (isWithin(path, name)) latest.set(join(root, name), Date.now());
}

export function isSanctioned(root: string, name: string, since: number): boolean {
  return (latest.get(join(root, name)) ?? -1) >= since;
}
