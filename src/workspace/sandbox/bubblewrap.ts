import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute } from 'node:path';
import { scratchEnv } from '../commands/environment.ts';
import type { Plan } from '../commands/supervisor.ts';
import { isFolder, linkTarget, pathFrom, realPath } from '../paths.ts';
import { searchPath } from '../programs.ts';
import { inRun, type Site } from '../site.ts';
import { bridged } from './bridge.ts';
import { isolation } from './isolation.ts';
import { isVisible, type Mount, mountAt } from './mounts.ts';
import { listing } from './protected-search.ts';
import type { Job } from './sandbox.ts';
import { noUnixSockets } from './seccomp.ts';
import { socketAddresses } from './view.ts';

const CACHE = '/run/heddle/cache';
const PROXY = '/run/heddle/proxy';
const STAND_IN = '# Heddle hides this file. "allow: {read: [PATH]}" opens a .env file of the workspace.\n';

function ownFolder(site: Site, name: string): string {
  mkdirSync(inRun(site, name), { recursive: true });
  return inRun(site, name);
}

function mountArguments(site: Site, { mounts, rules }: Job, { path, access, from }: Mount): string[] {
  if (path === '/' && access === 'write' && !rules.confined) return ['--dev-bind', '/', '/', '--proc', '/proc'];
  if (access === 'read' || access === 'write') {
    const bind = [access === 'read' ? '--ro-bind' : '--bind', from ?? path, path];
    return path === '/' ? [...bind, '--dev', '/dev', '--proc', '/proc'] : bind;
  }
  if (!isFolder(path)) {
    const standIn = inRun(site, 'hidden');
    if (!existsSync(standIn)) writeFileSync(standIn, STAND_IN);
    return ['--ro-bind', standIn, path];
  }
  // A /tmp that lasts for the run is handier, but one command could then tamper with the mount points of the next.
  const lasting = path === '/tmp' && access === 'scratch' && !mounts.some((mount) => pathFrom(path, mount.path));
  return lasting ? ['--bind', ownFolder(site, 'tmp'), path] : ['--tmpfs', path];
}

/** A link in a folder that was emptied is made again, where the command still needs what it leads to. */
function linkArguments(site: Site, { mounts, command }: Job): string[] {
  const user = command.agent && site.env.HOME ? realPath(site.env.HOME) : undefined;
  const inHome = user ? listing(user).map(({ name }) => `${user}/${name}`) : [];
  const inRunFolder = searchPath(site.env).filter((folder) => isAbsolute(folder) && pathFrom('/run', folder));
  const links = [...new Set([...inHome.filter((path) => linkTarget(path)), ...inRunFolder])].filter(
    (path) => mountAt(mounts, path)?.access === 'scratch' && isVisible(mounts, realPath(path)),
  );
  return links
    .filter((path) => !links.some((other) => other !== path && pathFrom(other, dirname(path)) !== undefined))
    .flatMap((path) => ['--symlink', realPath(path), path]);
}

/** The options go through a descriptor, so no variable shows in a process list or acts on bubblewrap itself. */
export function inBubblewrap(bwrap: string, site: Site, job: Job, flags: string[] = []): Plan {
  const { rules, mounts, proxy } = job;
  const { confined, net } = rules;
  const options = [...isolation(confined), ...flags, ...mounts.flatMap((mount) => mountArguments(site, job, mount))];
  if (confined) options.push('--bind', ownFolder(site, 'cache'), CACHE, ...linkArguments(site, job));
  if (confined && proxy) options.push('--ro-bind', proxy.socket, PROXY);
  if (net !== true) options.push('--unshare-net');
  const emptied = mounts.filter(({ path, access }) => access === 'hidden' && isFolder(path));
  // An emptied workspace still needs the folder that the command starts in.
  if (!isVisible(mounts, job.cwd)) options.push('--dir', job.cwd);
  options.push(...emptied.flatMap(({ path }) => ['--remount-ro', path]), '--chdir', job.cwd);

  // A socket with no file belongs to the network, so no mount hides it from a command that keeps the machine's.
  const exposed = confined && net === true && socketAddresses().some((address) => address.startsWith('@'));
  const filter = exposed ? noUnixSockets() : undefined;
  if (filter) options.push('--seccomp', '5');

  const bridge = proxy && bridged(site, job, confined ? PROXY : proxy.socket);
  const env = { ...job.inherited, ...(confined && scratchEnv('/tmp', CACHE)), ...bridge?.env, ...job.env };
  for (const [name, value] of Object.entries(env)) options.push('--setenv', name, value);
  return {
    argv: [bwrap, '--args', '4', '--json-status-fd', '3', '--', ...(bridge?.argv ?? job.argv)],
    env: {},
    cwd: '/',
    inputs: [Buffer.from(`${options.join('\0')}\0`), ...(filter ? [filter] : [])],
    namespaced: true,
  };
}
