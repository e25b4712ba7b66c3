import { cpSync, existsSync, lstatSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmdirSync } from 'node:fs';
import { rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Authority } from '../program/authority.ts';
import type { Failure } from '../program/errors.ts';
import { covers, mayWrite, permitsLine } from '../program/grants.ts';
import { PROTECTED_FOLDERS } from '../program/path-patterns.ts';
import { linkTarget } from './paths.ts';
import type { Rules } from './rules.ts';
import { inRun, type Site } from './site.ts';
import { pathOf, writablePatterns } from './workspace-view.ts';

/** What no mount can guard: a protected path that is absent, or that is reached through a link. */
interface Watch {
  name: string;
  link?: string;
  absent: boolean;
}

interface Pending {
  watches: Watch[];
  /** Paths that a command may write, made so that they can be mounted. Each stands after the folder that holds it. */
  placeholders: string[];
}

function isThere(path: string): boolean {
  return existsSync(path) || linkTarget(path) !== undefined;
}

function watchesOf(root: string, rules: Rules, authority: Authority): Watch[] {
  const atRisk = (name: string): boolean => rules.confined && covers('write', rules.write, dirname(name));
  return PROTECTED_FOLDERS.filter((name) => atRisk(name) && mayWrite(authority, name)).flatMap((name) => {
    const own = { name, link: linkTarget(join(root, name)), absent: !existsSync(join(root, name)) };
    const parent = dirname(name);
    return parent === '.' ? [own] : [{ name: parent, link: linkTarget(join(root, parent)), absent: false }, own];
  });
}

function makePlaceholder(path: string, isFolder: boolean): string[] {
  if (isThere(path)) return [];
  const made = makePlaceholder(dirname(path), true);
  if (isFolder) mkdirSync(path);
  else writeFileSync(path, '', { flag: 'wx' });
  utimesSync(path, 0, 0);
  return [...made, path];
}

function removeIfUnused(path: string): void {
  try {
    const stats = lstatSync(path);
    if (stats.isDirectory()) rmdirSync(path);
    else if (stats.size === 0 && stats.mtimeMs === 0) rmSync(path);
  } catch {
    // The command has put it to use.
  }
}

function moveAside(site: Site, path: string): string {
  const target = join(mkdtempSync(inRun(site, 'refused-')), basename(path));
  try {
    renameSync(path, target);
  } catch {
    cpSync(path, target, { recursive: true, verbatimSymlinks: true });
    rmSync(path, { recursive: true, force: true });
  }
  return target;
}

function sweep(site: Site, watches: Watch[]): Failure | undefined {
  const messages = watches.flatMap(({ name, link, absent }) => {
    const path = join(site.root, name);
    const relinked = linkTarget(path) !== link;
    if (!relinked && !(absent && existsSync(path))) return [];
    const moved = isThere(path)
      ? `created the protected path ${name}, now moved to ${moveAside(site, path)}`
      : undefined;
    if (link !== undefined) symlinkSync(link, path);
    const line = permitsLine({ write: [`${name}/**`] }, 'allow');
    return [`The command ${moved ?? `removed the protected link ${name}`}. To let it, add: ${line}`];
  });
  return messages.length > 0 ? { code: 'SEC-004', message: messages.join('\n') } : undefined;
}

/**
 * Readies the workspace for a sandboxed command, and gives the way to put it right once the command's tree is gone.
 * What is pending is shared by the commands in flight, and is on disk in case the engine dies first.
 */
export function openGuard(site: Site): (rules: Rules, authority: Authority) => () => Failure | undefined {
  const file = inRun(site, 'pending.json');
  let pending: Pending | undefined;
  let inFlight = 0;
  return (rules, authority) => {
    if (!rules.confined && rules.write === true) return () => undefined;
    const fresh: Pending = { watches: [], placeholders: [] };
    pending ??= existsSync(file) ? (JSON.parse(readFileSync(file, 'utf8')) as Pending) : fresh;
    const { watches, placeholders } = pending;
    for (const pattern of writablePatterns(rules, authority)) {
      const path = pathOf(site.root, pattern);
      const isFolder = /(\*\*|\/)$/.test(pattern) || PROTECTED_FOLDERS.includes(pattern);
      if (path) placeholders.push(...makePlaceholder(path, isFolder));
    }
    const own = watchesOf(site.root, rules, authority).map(
      (watch) => watches.find(({ name }) => name === watch.name) ?? watch,
    );
    watches.push(...own.filter((watch) => !watches.includes(watch)));
    writeFileSync(`${file}.new`, JSON.stringify(pending));
    renameSync(`${file}.new`, file);
    inFlight += 1;
    return () => {
      inFlight -= 1;
      if (inFlight === 0) {
        for (const path of placeholders.toReversed()) removeIfUnused(path);
        pending = undefined;
      }
      const violation = sweep(site, own);
      if (inFlight === 0) rmSync(file, { force: true });
      return violation;
    };
  };
}
