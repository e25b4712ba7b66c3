import { join } from 'node:path';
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
}

/** A path in the run's own folder. */
export function inRun(site: Pick<Site, 'home' | 'run'>, ...names: string[]): string {
  return join(site.home, 'runs', site.run, ...names);
}
