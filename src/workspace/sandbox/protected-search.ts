import { type Dirent, readdirSync, type Stats, statSync } from 'node:fs';
import { isEnvFile } from '../../program/path-patterns.ts';
import { orNothing } from '../paths.ts';
import { eventsDelivered, FolderWatch } from './folder-watch.ts';
import { isLocked, unlock } from './locked-folders.ts';
import { requireNothingToHide } from './unnamed-folders.ts';

export const NOT_SEARCHED = new Set(['.git', 'node_modules', '.venv', '__pycache__']);

export function listing(folder: string): Dirent[] {
  return orNothing(() => readdirSync(folder, { withFileTypes: true })) ?? [];
}

interface Found {
  env: string[];
  git: string[];
}

/** What one folder holds, and the state of the folder that it was read in. */
interface Searched extends Found, Pick<Stats, 'dev' | 'ino' | 'mode' | 'ctimeMs'> {
  folders: string[];
}

/** One look at every folder of a tree. */
interface Pass extends Found {
  began: number;
  folders: number;
  lastChange: number;
  watch?: FolderWatch;
}

/** A file system's clock may be this coarse, so a folder that changed since then could change again unnoticed. */
const TICK_MS = 2000;
const MOST_REMEMBERED = 200_000;
/** A watch does not see what another machine changes, so it stands in for a pass no longer than this. */
const TRUSTED_MS = 1000;
const FEWEST_WORTH_WATCHING = 200;

const searched = new Map<string, Searched>();
/** By root, the passes of the last moments. `isQuiet`: nothing had changed since the pass before. */
const recent = new Map<string, Pass & { isQuiet: boolean; timer: NodeJS.Timeout }>();
let areWatchesCurrent = false;
let mayWatch = process.platform === 'linux';

const statsOf = (path: string): Stats | undefined => orNothing(() => statSync(path));

/** Adding, removing or renaming an entry moves a folder's ctime, which nobody can set, so most are read only once. */
function search(folder: string): Searched {
  const { dev = 0, ino = 0, mode = 0, ctimeMs = Number.POSITIVE_INFINITY } = statsOf(folder) ?? {};
  const known = searched.get(folder);
  if (known?.ctimeMs === ctimeMs && known.ino === ino && known.dev === dev) return known;
  if (ino === 0 && folder.includes('\uFFFD')) requireNothingToHide(folder);
  const isSettled = ctimeMs < Date.now() - TICK_MS;
  const entries = listing(folder);
  const found: Searched = { dev, ino, mode, ctimeMs, git: [], env: [], folders: [] };
  for (const entry of entries) {
    if (entry.name === '.git') found.git.push(`${folder}/.git`);
    else if (entry.isDirectory() && !NOT_SEARCHED.has(entry.name)) found.folders.push(`${folder}/${entry.name}`);
    else if (isEnvFile(entry.name)) found.env.push(`${folder}/${entry.name}`);
  }
  if (searched.size >= MOST_REMEMBERED) searched.clear();
  // A folder that could not be read looks empty too.
  if (isSettled && entries.length > 0) searched.set(folder, found);
  return found;
}

/** A locked folder that holds something protected stays unlocked, since a mount has to reach that. */
function walk(folder: string, pass: Pass, watch?: FolderWatch): void {
  watch?.add(folder);
  const found = search(folder);
  const lockAgain = isLocked(found.mode) ? unlock(folder) : undefined;
  if (lockAgain) searched.delete(folder);
  const { git, env, folders, ctimeMs } = lockAgain ? search(folder) : found;
  const before = pass.git.length + pass.env.length;
  pass.folders += 1;
  pass.lastChange = Math.max(pass.lastChange, ctimeMs);
  for (const path of git) pass.git.push(path);
  for (const path of env) pass.env.push(path);
  for (const path of folders) walk(path, pass, watch);
  if (pass.git.length + pass.env.length === before) lockAgain?.();
}

/** Watching costs a few passes, so it begins only where commands come in quick succession and change no folder. */
function passOver(root: string): Pass {
  const last = recent.get(root);
  const began = Date.now();
  const watch = last?.watch?.isUnchanged ? last.watch : undefined;
  if (last && watch && areWatchesCurrent && Math.abs(began - last.began) < TRUSTED_MS) return last;
  const begun = mayWatch && !watch && last?.isQuiet ? new FolderWatch() : undefined;
  const pass: Pass = { began, folders: 0, lastChange: 0, env: [], git: [], watch: watch ?? begun };
  walk(root, pass, begun);
  if (begun?.isOverrun) mayWatch = false;
  const isQuiet = last !== undefined && pass.lastChange < last.began && pass.folders >= FEWEST_WORTH_WATCHING;
  if (!isQuiet) pass.watch?.close();
  clearTimeout(last?.timer);
  const forget = (): void => {
    pass.watch?.close();
    recent.delete(root);
  };
  recent.set(root, { ...pass, isQuiet, timer: setTimeout(forget, 2 * TRUSTED_MS).unref() });
  return pass;
}

/** The `.env` files and the `.git` entries at any depth. */
export function findProtected(root: string): Found {
  const { env, git } = passOver(root);
  // A link's target may come and go in a folder that is not searched.
  return { env: env.filter((path) => statsOf(path)?.isFile()), git };
}

/** Only within `look` may `findProtected` go by a watch. */
export async function withWatches<T>(look: () => T): Promise<T> {
  if ([...recent.values()].some(({ watch }) => watch?.isUnchanged)) {
    await eventsDelivered();
    areWatchesCurrent = true;
  }
  try {
    return look();
  } finally {
    areWatchesCurrent = false;
  }
}
