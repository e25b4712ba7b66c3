import { chmodSync, mkdirSync, statSync } from 'node:fs';
import { unusable } from './faults.ts';

const STICKY = 0o1000;

/** Journals hold prompts, outputs and the signing key, so only their user may enter the folder. */
export function prepareHome(home: string): void {
  mkdirSync(home, { recursive: true, mode: 0o700 });
  const { mode } = statSync(home);
  if (mode & STICKY) throw unusable(home, 'all users share that folder. Set HEDDLE_HOME to a folder of its own.');
  if (mode & 0o077) chmodSync(home, 0o700);
}
