import { lstatSync, readdirSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { HeddleError } from '../../program/errors.ts';
import { isEnvFile } from '../../program/path-patterns.ts';
import { orNothing } from '../paths.ts';

// A name that is not UTF-8 has no string, so no mount can be put on anything beneath it.

function namesIn(path: Buffer): Buffer[] {
  return orNothing(() => (lstatSync(path).isDirectory() ? readdirSync(path, 'buffer') : [])) ?? [];
}

function holdsEnvFile(parent: Buffer, name: Buffer): boolean {
  const path = Buffer.concat([parent, Buffer.from('/'), name]);
  return namesIn(path).some((inner) => isEnvFile(String(inner)) || holdsEnvFile(path, inner));
}

/** `folder` is as a listing spelled it. Throws `SEC-006` if it stands for such a name, with a `.env` file beneath it. */
export function requireNothingToHide(folder: string): void {
  const parent = Buffer.from(dirname(folder));
  if (!namesIn(parent).some((name) => String(name) === basename(folder) && holdsEnvFile(parent, name))) return;
  const cause = `A .env file in ${folder} cannot be hidden from commands, since that folder's name is not UTF-8.`;
  throw new HeddleError('SEC-006', `${cause} Rename the folder.`);
}
