import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Workspace } from '../engine/ports.ts';
import { isWithin } from '../program/path-patterns.ts';
import { installationOf, mayChangeInstallation } from './installation.ts';
import { pathFrom, realPath } from './paths.ts';
import { CREDENTIALS } from './sandbox/credentials.ts';
import type { Site } from './site.ts';

/** The state folder and the user's credentials, where the workspace holds them, as a home folder would. */
function privatePaths({ root, home, env }: Site): string[] {
  const user = realPath(env.HOME ?? homedir());
  const credentials = CREDENTIALS.map((name) => join(user, name)).filter((path) => path !== join(root, '.env'));
  return [home, ...credentials].flatMap((path) => pathFrom(root, path)?.toLowerCase() || []);
}

/** Keeps the file tools from what the sandbox keeps from commands. */
export function offLimitsIn(site: Site): Workspace['offLimits'] {
  let hidden: string[] | undefined;
  return (path, mode, authority) => {
    hidden ??= privatePaths(site);
    if (hidden.some((name) => isWithin(path.toLowerCase(), name))) {
      return `${path} is off limits: it is among your credentials, or in Heddle's state folder.`;
    }
    return mode === 'write' ? mayChangeInstallation(installationOf(site, authority), path) : undefined;
  };
}
