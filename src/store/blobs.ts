import { sha256 } from '../program/digest.ts';
import type { Db } from './database.ts';
import { pack, referenceTo, unpack } from './packing.ts';

function keep(db: Db, run: string, json: string): string {
  const hash = sha256(json);
  const isNew = db.run('INSERT OR IGNORE INTO blob_uses VALUES (?, ?)', run, hash).changes > 0;
  if (isNew) db.run('INSERT OR IGNORE INTO blobs VALUES (?, ?)', hash, json);
  return hash;
}

/** The text to store for some JSON of a run. Its large values are stored once, for all runs. */
export function stow(db: Db, run: string, json: string): string {
  return pack(json, (value) => keep(db, run, value));
}

/** `stow`, for one transaction's events. A result is in two of them in a row, and is hashed and looked up once. */
export function stower(db: Db, run: string): (json: string) => string {
  let last: { value: string; hash: string } | undefined;
  const keepOnce = (value: string): string => {
    if (last?.value !== value) last = { value, hash: keep(db, run, value) };
    return last.hash;
  };
  return (json) => pack(json, keepOnce);
}

/** `stow`, for what repeats as a whole or not at all. */
export function stowWhole(db: Db, run: string, json: string): string {
  return referenceTo(keep(db, run, json));
}

export function restore(db: Db, stowed: string): string {
  if (typeof stowed !== 'string') throw new SyntaxError('What was stored as text is none.');
  return unpack(stowed, (hash) => {
    const blob = db.get<{ json: string }>('SELECT json FROM blobs WHERE hash = ?', hash);
    // SQLite has no checksums, and this may be a program that is about to run.
    const json = String(blob?.json);
    if (sha256(json) !== hash) throw new SyntaxError(`The value ${hash} is missing or changed.`);
    return json;
  });
}

/** Deletes the values that no other run uses. */
export function dropBlobs(db: Db, run: string): void {
  db.run(
    `DELETE FROM blobs WHERE hash IN (SELECT hash FROM blob_uses WHERE run = @run)
       AND NOT EXISTS (SELECT 1 FROM blob_uses WHERE blob_uses.hash = blobs.hash AND run <> @run)`,
    { run },
  );
  db.run('DELETE FROM blob_uses WHERE run = ?', run);
}
