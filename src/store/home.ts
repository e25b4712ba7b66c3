import { chmodSync, existsSync, linkSync, mkdirSync, statSync, unlinkSync, writeFileSync } from 'node:fs';
import { codeOf, unusable } from './faults.ts';

const STICKY = 0o1000;

/** Journals hold prompts, outputs and the signing key, so only their user may enter the folder. */
export function prepareHome(home: string): void {
  mkdirSync(home, { recursive: true, mode: 0o700 });
  const { mode } = statSync(home);
  if (mode & STICKY) throw unusable(home, 'all users share that folder. Set HEDDLE_HOME to a folder of its own.');
  if (mode & 0o077) chmodSync(home, 0o700);
}

/** The file appears whole or not at all. Of several processes that race, the first one's stays. */
export function createOnce(file: string, contents: string | Uint8Array): void {
  const draft = `${file}.${Math.random().toString(36).slice(2)}`;
  try {
    writeFileSync(draft, contents, { mode: 0o600, flush: true });
    linkSync(draft, file);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  } finally {
    if (existsSync(draft)) unlinkSync(draft);
  }
}
