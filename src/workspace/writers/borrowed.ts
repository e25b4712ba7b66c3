import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import type { Borrowed } from '../../engine/writer-ports.ts';
import type { Authority } from '../../program/authority.ts';
import { mayRead } from '../../program/grants.ts';
import { isWithin } from '../../program/path-patterns.ts';
import { contain, pathFrom, realPath } from '../paths.ts';
import { isVisible, type Mount } from '../sandbox/mounts.ts';
import { findProtected, NOT_SEARCHED } from '../sandbox/protected-search.ts';
import type { Rules } from '../sandbox/rules.ts';
import type { Site } from '../site.ts';

const MOST_MOUNTED_FILES = 50;

/** The borrowed entry that a path of a writer's worktree lies in. */
export function borrowedAt(borrowed: Borrowed[] | undefined, path: string): Borrowed | undefined {
  return borrowed?.find((each) => isWithin(path, each.path));
}

/** `contain`, for a path that may lie in what a worktree has borrowed. */
export function containOrBorrow(root: string, path: string, borrowed: Borrowed[] | undefined): string {
  const entry = borrowedAt(borrowed, path);
  return entry ? contain(entry.lender, entry.source + path.slice(entry.path.length)) : contain(root, path);
}

/** A command may have moved the folder above it, and left a link there. */
function isUnmoved(path: string): boolean {
  return existsSync(path) && realPath(path) === path;
}

/** Puts each borrowed folder itself, read-only, over the links that stand for it. Its `.env` files stay hidden. */
export function withBorrowed(mounts: Mount[], { root, writer }: Site, rules: Rules, authority: Authority): Mount[] {
  const borrowed = writer?.borrowed.filter(({ path, as }) => as !== 'link' && isVisible(mounts, path)) ?? [];
  const folders = borrowed.filter(({ as, path, source }) => as === 'folder' && existsSync(source) && isUnmoved(path));
  const hidden = (rules.confined ? folders : [])
    .filter(({ path }) => !NOT_SEARCHED.has(basename(path)))
    .flatMap(({ path, source }) => findProtected(source).env.map((file) => path + file.slice(source.length)))
    .filter((path) => mayRead(authority, pathFrom(root, path) ?? basename(path)));
  // Mounting every file would be slow, and to change a copy does no harm.
  const copies = borrowed.filter(({ as, path }) => as === 'copy' && isUnmoved(path));
  return [
    ...mounts.filter(({ path }) => !borrowedAt(folders, path)),
    ...folders.map(({ path, source }): Mount => ({ path, access: 'read', from: source })),
    ...copies.slice(0, MOST_MOUNTED_FILES).map(({ path }): Mount => ({ path, access: 'read' })),
    ...hidden.map((path): Mount => ({ path, access: 'hidden' })),
  ];
}
