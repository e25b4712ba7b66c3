import { join } from 'node:path';
import type { Borrowed } from '../engine/writer-ports.ts';
import type { Settings } from '../program/settings.ts';

export type Env = Record<string, string | undefined>;

/** Where one run works, and with what. `root` and `home` are real paths. */
export interface Site {
  root: string;
  home: string;
  run: string;
  settings: Settings;
  /** The variables of the process that drives the run. */
  env: Env;
  /** Every variable that some `secrets` names. */
  secrets: Iterable<string>;
  /** An agent may write in this run, so the author's commands may be running its code. */
  agentWrites: boolean;
  /** `root` is in a writer's worktree. `index` is the host's own, and `original` the checkout that it all came from. */
  writer?: { folder: string; index: string; original: string; borrowed: Borrowed[] };
  /** The run is a test, and `root` a copy of this workspace. Each command is confined, offline and without secrets. */
  copyOf?: string;
}

/** A path in the run's own folder. */
export function inRun(site: Pick<Site, 'home' | 'run'>, ...names: string[]): string {
  return join(site.home, 'runs', site.run, ...names);
}
