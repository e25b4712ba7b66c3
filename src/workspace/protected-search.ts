import { type Dirent, existsSync, readdirSync, type Stats, statSync } from 'node:fs';
import { isEnvFile } from '../program/path-patterns.ts';

export const NOT_SEARCHED = new Set(['.git', 'node_modules', '.venv', '__pycache__']);

export function listing(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** The names in one folder that the search goes by, and the state of the folder that they were read in. */
interface Searched {
  stamp: string;
  hasGit: boolean;
  env: string[];
  folders: string[];
}

/** A file system's clock may be this coarse, so a folder that changed since then could change again unnoticed. */
const TICK_MS = 2000;
const MOST_REMEMBERED = 200_000;
const searched = new Map<string, Searched>();

/** Adding, removing or renaming an entry moves a folder's ctime, which nobody can set, so most are read only once. */
function search(folder: string): Searched {
  let stats: Stats | undefined;
  try {
    stats = statSync(folder);
  } catch {}
  const stamp = `${stats?.dev} ${stats?.ino} ${stats?.ctimeMs}`;
  const known = searched.get(folder);
  if (known?.stamp === stamp) return known;
  const isSettled = stats !== undefined && stats.ctimeMs < Date.now() - TICK_MS;
  const entries = listing(folder);
  const found: Searched = { stamp, hasGit: false, env: [], folders: [] };
  for (const entry of entries) {
    if (entry.name === '.git') found.hasGit = true;
    else if (entry.isDirectory() && !NOT_SEARCHED.has(entry.name)) found.folders.push(`${folder}/${entry.name}`);
    else if (isEnvFile(entry.name)) found.env.push(`${folder}/${entry.name}`);
  }
  if (searched.size >= MOST_REMEMBERED) searched.clear();
  // A folder that could not be read looks empty too.
  if (isSettled && entries.length > 0) searched.set(folder, found);
  return found;
}

/** The `.env` files and the `.git` entries at any depth. */
export function findProtected(folder: string, found = { env: [] as string[], git: [] as string[] }): typeof found {
  const { hasGit, env, folders } = search(folder);
  if (hasGit) found.git.push(`${folder}/.git`);
  for (const path of env) if (existsSync(path) && statSync(path).isFile()) found.env.push(path);
  for (const path of folders) findProtected(path, found);
  return found;
}
