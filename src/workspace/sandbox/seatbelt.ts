import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { scratchEnv } from '../commands/environment.ts';
import type { Plan } from '../commands/supervisor.ts';
import { inRun, type Site } from '../site.ts';
import { proxyEnv } from './bridge.ts';
import { contains, inOrder, isVisible, type Mount, mountAt } from './mounts.ts';
import { listing } from './protected-search.ts';
import type { Job } from './sandbox.ts';

const DEVICES = ['/dev/null', '/dev/stdout', '/dev/stderr', '/dev/fd', '/dev/tty', '/dev/dtracehelper'];

/**
 * The profile lets nothing be written inside a denied path. So where the mounts ask for that, the writable folder
 * around it is given entry by entry instead, which only takes away the right to add entries on the way down.
 */
function writeConfig(mounts: Mount[]): { allowOnly: string[]; denyWithinAllow: string[] } {
  const writable = mounts.filter(({ access }) => access === 'write').map(({ path }) => path);
  const closed = mounts.filter(({ access }) => access !== 'write').map(({ path }) => path);
  const reopened = closed.filter((path) => writable.some((inner) => contains(path, inner)));
  const spread = (path: string): string[] => {
    if (mountAt(mounts, path)?.access !== 'write') return [];
    if (!reopened.some((inner) => contains(path, inner))) return [path];
    const entries = listing(path).filter((entry) => !entry.isSymbolicLink());
    return entries.flatMap(({ name }) => spread(join(path, name)));
  };
  return {
    allowOnly: [...new Set([...DEVICES, ...writable.flatMap(spread)])],
    denyWithinAllow: closed.filter((path) => !reopened.includes(path)),
  };
}

/** macOS has no mounts to give, so sandbox-runtime turns the same view into a Seatbelt profile. */
export async function inSeatbelt(site: Site, job: Job): Promise<Plan> {
  const { wrapCommandWithSandboxMacOS } = await import(
    '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js'
  );
  const { rules, proxy } = job;
  const [temporary, cache] = [inRun(site, 'tmp'), inRun(site, 'cache')];
  const own = [temporary, cache, inRun(site, 'nested')];
  for (const folder of own) mkdirSync(folder, { recursive: true });
  const mounts = inOrder([...job.mounts, ...own.map((path): Mount => ({ path, access: 'write' }))]);
  const paths = mounts.map(({ path }) => path);
  const denyOnly = paths.filter((path) => !isVisible(mounts, path));
  const wrapped = wrapCommandWithSandboxMacOS({
    command: 'exec "$@"',
    binShell: '/bin/sh',
    needsNetworkRestriction: rules.net !== true,
    httpProxyPort: proxy?.port,
    // The profile's only other way to open a port on loopback.
    socksProxyPort: job.command.agent?.ports?.[0],
    allowAllUnixSockets: !rules.confined,
    allowUnixSockets: [temporary],
    allowGitConfig: !rules.confined,
    allowPty: true,
    readConfig: {
      denyOnly,
      allowWithinDeny: paths.filter(
        (path) => isVisible(mounts, path) && denyOnly.some((hidden) => contains(hidden, path)),
      ),
    },
    writeConfig: writeConfig(mounts),
  });
  // The step's own variables are set inside the sandbox, where they can act on nothing but its command.
  const inside = {
    ...(rules.confined ? scratchEnv(temporary, cache) : { TMPDIR: job.inherited.TMPDIR ?? temporary }),
    ...(proxy && proxyEnv(`http://127.0.0.1:${proxy.port}`)),
    ...job.env,
  };
  const assignments = Object.entries(inside).map(([name, value]) => `${name}=${value}`);
  const argv = ['/bin/sh', '-c', `exec ${wrapped} sh "$@"`, 'sh', '/usr/bin/env', ...assignments, ...job.argv];
  return { argv, env: job.inherited, cwd: job.cwd };
}
