import { chmodSync, lstatSync } from 'node:fs';

// A command may take the user's rights off a folder, and the next may put them back. In between, it would seem empty.

const LIST_AND_ENTER = 0o500;

export function isLocked(mode: number): boolean {
  return (mode & LIST_AND_ENTER) !== LIST_AND_ENTER;
}

/** Lets its owner list and enter a folder. If that took a change, it gives the way to undo it. */
export function unlock(folder: string): (() => void) | undefined {
  try {
    const stats = lstatSync(folder, { throwIfNoEntry: false });
    if (!stats?.isDirectory() || !isLocked(stats.mode)) return undefined;
    chmodSync(folder, stats.mode | LIST_AND_ENTER);
    return () => chmodSync(folder, stats.mode);
  } catch {
    // It is not the user's to change, so it is no command's either.
    return undefined;
  }
}
