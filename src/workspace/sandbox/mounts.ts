import { isWithin } from '../../program/path-patterns.ts';

/** How a command sees a real path and all beneath it, unless a deeper mount says otherwise. */
export interface Mount {
  path: string;
  /** A `scratch` folder looks empty, and what is written to it is thrown away. */
  access: 'write' | 'read' | 'hidden' | 'scratch';
  /** What is seen there, if not the path itself. Only bubblewrap can do this. */
  from?: string;
}

export function contains(folder: string, path: string): boolean {
  return folder === '/' || isWithin(path, folder);
}

/** The deepest mount that holds `path`, and of equals the last. */
export function mountAt(mounts: Mount[], path: string): Mount | undefined {
  let found: Mount | undefined;
  for (const mount of mounts) {
    if (contains(mount.path, path) && mount.path.length >= (found?.path.length ?? 0)) found = mount;
  }
  return found;
}

export function isVisible(mounts: Mount[], path: string): boolean {
  const access = mountAt(mounts, path)?.access;
  return access === 'read' || access === 'write';
}

/** One mount for each path, each after those that hold it. */
export function inOrder(mounts: Mount[]): Mount[] {
  return [...new Map(mounts.map((mount) => [mount.path, mount])).values()].sort(
    (a, b) => a.path.length - b.path.length,
  );
}
