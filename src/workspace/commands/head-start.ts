import { statSync } from 'node:fs';
import { orNothing } from '../paths.ts';
import { inBubblewrap } from '../sandbox/bubblewrap.ts';
import type { Mount } from '../sandbox/mounts.ts';
import type { Job } from '../sandbox/sandbox.ts';
import type { Site } from '../site.ts';
import { type Closable, keepIdle, takeIdle } from './idle.ts';
import { holdInTurn } from './standing.ts';
import type { Started, Streams } from './supervisor.ts';

// Before a confined command may begin, its intent is synced and every folder of the workspace is looked at. That mostly gives
// the view that the last one had. So meanwhile a sandbox is made from that view, and is used only if the two agree.

export interface HeadStart extends Closable {
  /** Begins the command if `mounts` are just what its sandbox has, and else closes that. */
  beginIf(mounts: Mount[]): Started | undefined;
}

/** Longer than a commit takes. */
const IDLE_MS = 250;

/** By a command's rules. */
const lastViews = new WeakMap<Site, Map<string, { mounts: Mount[]; stamp?: string }>>();

/** A mount stays with the file that it was made on, even once another has taken its name. There is none if one is gone. */
function stampOf(mounts: Mount[]): string | undefined {
  const identity = (path: string): number[] => {
    const { dev, ino, birthtimeMs } = statSync(path);
    return [dev, ino, birthtimeMs];
  };
  return orNothing(() =>
    JSON.stringify(mounts.map((mount) => [mount, identity(mount.path), mount.from && identity(mount.from)])),
  );
}

export function rememberView(site: Site, { rules, mounts }: Job): void {
  const views = lastViews.get(site) ?? new Map();
  lastViews.set(site, views.set(JSON.stringify(rules), { mounts, stamp: stampOf(mounts) }));
}

export const hasLastView = (site: Site): boolean => lastViews.has(site);

async function make(bwrap: string, site: Site, job: Job, streams: Streams): Promise<HeadStart | undefined> {
  const last = lastViews.get(site)?.get(JSON.stringify(job.rules));
  // Bubblewrap would make a mount point that is gone anew, in the user's workspace.
  if (last?.stamp === undefined || stampOf(last.mounts) !== last.stamp) return undefined;
  const held = await holdInTurn(site.run, inBubblewrap(bwrap, site, { ...job, mounts: last.mounts }), streams);
  if (!held) return undefined;
  return {
    ...held,
    beginIf(mounts) {
      if (stampOf(mounts) === last.stamp) return held.begin();
      held.close();
      return undefined;
    },
  };
}

/** All that a sandbox is made from, but the view. */
function keyOf({ argv, cwd, inherited, env, rules, proxy }: Job, { separate, input }: Streams): string {
  return JSON.stringify([argv, cwd, inherited, env, rules, proxy?.socket, separate, input]);
}

/** Leaves it for `headStart` to find. */
export async function leaveHeadStart(bwrap: string, site: Site, job: Job, streams: Streams): Promise<void> {
  const made = await make(bwrap, site, job, streams);
  if (made) keepIdle(site.run, keyOf(job, streams), made, IDLE_MS);
}

export async function headStart(bwrap: string, site: Site, job: Job, streams: Streams): Promise<HeadStart | undefined> {
  if (!hasLastView(site)) return undefined;
  return takeIdle<HeadStart>(site.run, keyOf(job, streams)) ?? make(bwrap, site, job, streams);
}
