import { existsSync, lstatSync, mkdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import type { Service } from '../../engine/ports.ts';
import { type Repository, repositoryOf } from '../git/repository.ts';
import { pathFrom, realPath } from '../paths.ts';
import { searchPath } from '../programs.ts';
import { inRun, type Site } from '../site.ts';
import { withBorrowed } from '../writers/borrowed.ts';
import { CREDENTIAL_VARIABLES, CREDENTIALS } from './credentials.ts';
import { indexFor } from './hidden-index.ts';
import { contains, inOrder, isVisible, type Mount, mountAt } from './mounts.ts';
import { findProtected, listing } from './protected-search.ts';
import type { Rules } from './rules.ts';
import { workspaceView } from './workspace-view.ts';

/** Where other programs keep their temporary files and their sockets. */
const SHARED = process.platform === 'linux' ? ['/tmp', '/run'] : [];

function existing(paths: string[], access: Mount['access']): Mount[] {
  return paths.filter((path) => existsSync(path)).map((path) => ({ path: realPath(path), access }));
}

/** The addresses of the machine's Unix sockets. One that starts with `@` has no file. */
export function socketAddresses(): string[] {
  if (!existsSync('/proc/net/unix')) return [];
  const table = readFileSync('/proc/net/unix', 'utf8');
  return [...new Set([...table.matchAll(/^(?:\S+ +){7}([/@].*)$/gm)].map(([, address = '']) => address))];
}

function isSocket(path: string): boolean {
  // Its server may remove it at any moment.
  return existsSync(path) && lstatSync(realPath(path), { throwIfNoEntry: false })?.isSocket() === true;
}

/** Programs that are installed in a shared folder still have to run, and the resolver's settings may live in one. */
function stillNeeded(site: Site): string[] {
  const installed = searchPath(site.env)
    .filter((folder) => isAbsolute(folder))
    .map((folder) => realPath(folder))
    .map((folder) => (basename(folder) === 'bin' && !SHARED.includes(dirname(folder)) ? dirname(folder) : folder));
  return [...installed, realPath('/etc/resolv.conf')].filter(
    (path) =>
      SHARED.some((shared) => pathFrom(shared, path)) && !contains(site.root, path) && !contains(site.home, path),
  );
}

/** A coding agent gets a home folder that it can write to, of which only its login is kept. */
function agentHome(user: string, login: string[]): Mount[] {
  const paths = login.map((path) => join(user, path));
  if (process.platform !== 'linux') return paths.map((path) => ({ path, access: 'write' }));
  const entries = listing(user).filter(
    (entry) => (entry.isFile() || entry.isDirectory()) && !CREDENTIALS.includes(entry.name),
  );
  const others = entries.map(({ name }): Mount => ({ path: join(user, name), access: 'read' }));
  return [{ path: user, access: 'scratch' }, ...others];
}

/** The user's own conversations stay out of reach, and the run's are kept for its later steps. */
function sessionsOf(site: Site, user: string, folder: string | undefined): Mount[] {
  if (folder === undefined || user === '/' || !existsSync(user)) return [];
  const from = inRun(site, 'sessions', folder);
  mkdirSync(from, { recursive: true });
  return [{ path: realPath(join(user, folder)), access: 'write', from }];
}

/** Credentials that the user keeps elsewhere, less those whose variable the command is given by name. */
function movedCredentials({ env, root }: Site, user: string, { authority, secrets = [] }: Service): string[] {
  const named = CREDENTIAL_VARIABLES.filter((name) => !secrets.includes(name) && !authority.opened.env.includes(name));
  const { XDG_CONFIG_HOME: config } = env;
  const inConfig = config ? CREDENTIALS.map((name) => name.replace(/^\.config(?=\/)/, () => config)) : [];
  return [...named.flatMap((name) => env[name]?.split(':') ?? []), ...inConfig]
    .filter((path) => isAbsolute(path) && !contains('/dev', path))
    .map((path) => realPath(path))
    .filter(
      (path) => !SHARED.includes(path) && !contains(path, user) && !contains(path, root) && !contains(root, path),
    );
}

function confinement(site: Site, command: Service, repository: Repository | undefined): Mount[] {
  const { agent } = command;
  const user = realPath(site.env.HOME ?? homedir());
  // A test's copy borrows the original's git objects and its folders of dependencies.
  const original = site.copyOf === undefined ? undefined : repositoryOf(site.copyOf);
  const outside = [repository?.top, repository?.commonDir, site.copyOf, original?.top, original?.commonDir].flatMap(
    (path) => (path && !contains(site.root, path) ? [path] : []),
  );
  const mounts: Mount[] = [
    { path: '/', access: 'read' },
    ...existing(SHARED, 'scratch'),
    ...existing([...stillNeeded(site), ...outside], 'read').filter(({ path }) => !SHARED.includes(path)),
    ...(agent && user !== '/' && existsSync(user) ? agentHome(user, agent.login) : []),
  ];
  const inHome = (names: string[]): string[] => names.map((name) => resolve(user, name));
  const places = [...inHome(CREDENTIALS), ...movedCredentials(site, user, command)];
  const credentials = existing(places, agent ? 'scratch' : 'hidden').filter(
    ({ path }) => isVisible(mounts, path) || contains(site.root, path),
  );
  const own = [...existing(inHome(agent?.preferences ?? []), 'read'), ...existing(inHome(agent?.login ?? []), 'write')];
  return [...mounts, ...credentials, ...own, ...sessionsOf(site, user, agent?.sessions)];
}

/** From a run's worktree, the user's own checkout would be a way around the rules for the workspace. */
function originalCheckout(site: Site, rules: Rules, repository: Repository | undefined): Mount[] {
  if (site.copyOf) return existing(rules.read === true ? findProtected(site.copyOf).env : [site.copyOf], 'hidden');
  if (!repository || !contains(inRun(site), site.root)) return [];
  const main = basename(repository.commonDir) === '.git' ? dirname(repository.commonDir) : undefined;
  const checkouts = [...new Set([main, site.writer?.original])].filter((path) => path !== undefined);
  if (rules.read !== true) return existing([...checkouts, repository.commonDir], 'hidden');
  return rules.confined ? checkouts.flatMap((checkout) => existing(findProtected(checkout).env, 'hidden')) : [];
}

/** The whole file system as one command sees it. */
export function viewOf(site: Site, command: Service, rules: Rules, repository: Repository | undefined): Mount[] {
  const around: Mount[] = rules.confined ? confinement(site, command, repository) : [{ path: '/', access: 'write' }];
  around.push({ path: site.home, access: 'scratch' }, { path: inRun(site, 'files'), access: 'write' });
  if (!rules.confined && repository && contains(inRun(site), repository.top)) {
    around.push({ path: repository.top, access: 'write' });
  }
  const own = workspaceView(around, site, rules, command.authority);
  const mounts = site.writer ? withBorrowed(own, site, rules, command.authority) : own;
  const sockets = rules.confined ? socketAddresses().filter((path) => path.startsWith('/') && isSocket(path)) : [];
  const closed = [...originalCheckout(site, rules, repository), ...existing(sockets, 'hidden')];
  const index = rules.confined && repository ? indexFor(mounts, site, repository) : [];
  return inOrder([...mounts, ...index, ...closed.filter(({ path }) => isVisible(mounts, path))]);
}

/** A permitted program can start even where `read` does not list its file. */
export function withProgram(mounts: Mount[], root: string, program: string): Mount[] {
  const path = realPath(program);
  const { path: folder, access } = mountAt(mounts, path) ?? {};
  return folder === root && access === 'hidden' ? [...mounts, { path, access: 'read' }] : mounts;
}
