import { HeddleError, messageOf } from '../program/errors.ts';

export const DAMAGED = 'it is damaged. Restore that folder from a backup, or set HEDDLE_HOME to a new one.';

/** By the code of the system's or SQLite's error. The first that matches is the one. */
const ADVICE: [RegExp, string][] = [
  [/^(ENOSPC|EDQUOT|SQLITE_FULL|SQLITE_IOERR_SHMSIZE)$/, 'the disk is full. Free some space, then try again.'],
  [/^(EFBIG|SQLITE_IOERR)/, 'the disk is full or failing. Free some space or check the disk, then try again.'],
  [/^SQLITE_BUSY/, 'another process keeps it locked. Let that process go on or end it, then try again.'],
  [/^SQLITE_(CORRUPT|NOTADB)/, DAMAGED],
  [
    /^(EACCES|EPERM|EROFS|EEXIST|ENOENT|ENOTDIR|SQLITE_(CANTOPEN|READONLY|PERM))/,
    'it cannot be written. Set HEDDLE_HOME to a folder that you own, on a disk with room.',
  ],
];

export function codeOf(error: unknown): string {
  return error instanceof Error && 'code' in error ? String(error.code) : '';
}

export function isBusy(error: unknown): boolean {
  return codeOf(error).startsWith('SQLITE_BUSY');
}

export function unusable(home: string, why: string): HeddleError {
  return new HeddleError('STORE-001', `Cannot use the run state in ${home}: ${why}`);
}

/** Turns a fault of the disk or the database into `STORE-001`. A bug stays what it is. */
export function guarded<T>(home: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof HeddleError) throw error;
    // All the JSON that is parsed here was whole when it was written.
    const code = error instanceof SyntaxError ? 'SQLITE_CORRUPT' : codeOf(error);
    if (!/^(E[A-Z]+|SQLITE_\w+)$/.test(code)) throw error;
    throw unusable(home, ADVICE.find(([pattern]) => pattern.test(code))?.[1] ?? `${messageOf(error)}.`);
  }
}
