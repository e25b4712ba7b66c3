import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../../program/digest.ts';
import { orNothing } from '../paths.ts';
import { contains } from '../sandbox/mounts.ts';
import { entriesOf, git } from './git.ts';
import type { RunPlace } from './snapshot.ts';

/** Of one ignored folder. An install changes the times near the top of `node_modules`, so the rest can go unseen. */
const MOST_ENTRIES = 2000;

/** A path and what is beneath it, the nearest first, each with the time of its last change. */
function timesUnder(top: string, counts: (path: string) => boolean): [string, number][] {
  const paths = [top];
  const times: [string, number][] = [];
  for (const path of paths) {
    if (!counts(path)) continue;
    const stats = orNothing(() => lstatSync(path));
    times.push([path, stats?.ctimeMs ?? 0]);
    if (!stats?.isDirectory() || paths.length >= MOST_ENTRIES) continue;
    const names = (orNothing(() => readdirSync(path)) ?? []).filter((name) => name !== '.git');
    paths.push(...names.slice(0, MOST_ENTRIES - paths.length).map((name) => join(path, name)));
  }
  return times;
}

/** Stands for what a tree leaves out and a step can still read: ignored files, and the files of submodules. */
export async function ignoredOf({ root, home, env }: RunPlace): Promise<{ digest: string; changedAt: number }> {
  const list = (...args: string[]): Promise<string[]> => git(args, { cwd: root, env }).then(entriesOf, () => []);
  const ignored = await list('ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory');
  const settings = existsSync(join(root, '.gitmodules'))
    ? await list('config', '-z', '--file', '.gitmodules', '--get-regexp', '\\.path$')
    : [];
  const submodules = settings.map((setting) => setting.slice(setting.indexOf('\n') + 1));
  const leftOut = [join(root, '.heddle'), home].filter((folder) => contains(root, folder));
  const counts = (path: string): boolean => !leftOut.some((folder) => contains(folder, path));
  const times = [...ignored, ...submodules].flatMap((path) => timesUnder(join(root, path), counts));
  return { digest: sha256(times.join('\0')), changedAt: times.reduce((last, [, time]) => Math.max(last, time), 0) };
}
