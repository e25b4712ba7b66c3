import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Authority, Grant } from '../../program/authority.ts';
import { mayRead, mayWrite } from '../../program/grants.ts';
import { namesProtected, PROTECTED_FOLDERS, subtreeOf } from '../../program/path-patterns.ts';
import { installationOf } from '../installation.ts';
import { linkTarget, pathFrom, realPath } from '../paths.ts';
import type { Site } from '../site.ts';
import { isVisible, type Mount, mountAt } from './mounts.ts';
import { findProtected } from './protected-search.ts';
import type { Rules } from './rules.ts';

/** The real path of a pattern. One that goes through a link has none, since a link could lead anywhere. */
export function pathOf(root: string, pattern: string): string | undefined {
  const subtree = subtreeOf(pattern);
  const path = subtree === undefined ? undefined : join(root, subtree);
  return path && pathFrom(root, path) !== undefined && realPath(path) === path ? path : undefined;
}

/** The patterns that a command may write. For a confined one, that takes naming a protected path. */
export function writablePatterns(rules: Rules, authority: Authority): string[] {
  const granted = rules.write === true ? ['**'] : rules.write;
  if (!rules.confined || granted.length === 0) return granted;
  const named = authority.opened.write.filter((pattern) => namesProtected(pattern, 'write'));
  return [...granted, ...named].filter((pattern) => !mayWrite(authority, subtreeOf(pattern) ?? pattern));
}

function mountsOf(root: string, grant: Grant, access: Mount['access']): Mount[] {
  const paths = grant === true ? [root] : grant.flatMap((pattern) => pathOf(root, pattern) ?? []);
  return paths.filter((path) => existsSync(path)).map((path) => ({ path, access }));
}

/** A mount point cannot be renamed, so with these no folder can be moved away from over a protected path. */
function pinsOver(mounts: Mount[], root: string, path: string): Mount[] {
  const folder = dirname(path);
  if (!pathFrom(root, folder) || mountAt(mounts, folder)?.access !== 'write') return [];
  return [{ path: folder, access: 'write' }, ...pinsOver(mounts, root, folder)];
}

function protections(mounts: Mount[], site: Site, authority: Authority): Mount[] {
  const { root } = site;
  const found = findProtected(root);
  const refused = (paths: string[], may: typeof mayRead): string[] =>
    paths
      .filter((path) => existsSync(path) && may(authority, pathFrom(root, path) ?? ''))
      .map((path) => realPath(path));
  const installed = installationOf(site, authority)
    .map((name) => join(root, name))
    .filter((path) => existsSync(path) && linkTarget(path) === undefined);
  const readOnly = refused([...PROTECTED_FOLDERS.map((name) => join(root, name)), ...found.git], mayWrite)
    .concat(installed)
    .filter((path) => mountAt(mounts, path)?.access === 'write')
    .map((path): Mount => ({ path, access: 'read' }));
  const hidden = refused(found.env, mayRead)
    .filter((path) => isVisible(mounts, path))
    .map((path): Mount => ({ path, access: 'hidden' }));
  const closed = [...readOnly, ...hidden];
  return [...closed.flatMap(({ path }) => pinsOver([...mounts, ...readOnly], root, path)), ...closed];
}

/** The workspace as one command sees it, on top of the mounts `around` it. What it may write, it may also read. */
export function workspaceView(around: Mount[], site: Site, rules: Rules, authority: Authority): Mount[] {
  const { root } = site;
  const writable = mountsOf(root, writablePatterns(rules, authority), 'write');
  const readable = mountsOf(root, rules.read, 'read').filter(({ path }) => !mountAt(writable, path));
  const mounts: Mount[] = [...around, { path: root, access: 'hidden' }, ...readable, ...writable];
  return rules.confined ? [...mounts, ...protections(mounts, site, authority)] : mounts;
}
