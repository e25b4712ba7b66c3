import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Authority } from '../../program/authority.ts';
import type { Failure } from '../../program/errors.ts';
import { covers, mayWrite, permitsLine } from '../../program/grants.ts';
import { isWithin, PROTECTED_FOLDERS } from '../../program/path-patterns.ts';
import { HOW_TO_SPARE, installationOf } from '../installation.ts';
import { isThere, linkTarget } from '../paths.ts';
import { inRun, type Site } from '../site.ts';
import { unlock } from './locked-folders.ts';
import { makePlaceholders, removeIfUnused } from './placeholders.ts';
import type { Rules } from './rules.ts';
import { isSanctioned, sanction } from './sanctions.ts';
import { writablePatterns } from './workspace-view.ts';

/** What no mount can guard: a protected path that is absent, or that is reached through a link. */
interface Watch {
  name: string;
  link?: string;
  absent: boolean;
  since: number;
}

/** What has to be put right when one command ends. */
interface Pending {
  watches: Watch[];
  placeholders: string[];
}

/** The outermost first. */
function foldersAbove(name: string): string[] {
  return dirname(name) === '.' ? [] : [...foldersAbove(dirname(name)), dirname(name)];
}

/** Behind a locked folder, what is there would pass for absent. */
function unlockWayTo({ root }: Site, names: string[]): void {
  for (const folder of new Set(names.flatMap((name) => ['', ...foldersAbove(name)]))) unlock(join(root, folder));
}

function watchesOf(site: Site, rules: Rules, authority: Authority): Watch[] {
  if (!rules.confined) return [];
  const names = [...PROTECTED_FOLDERS.filter((name) => mayWrite(authority, name)), ...installationOf(site, authority)];
  const atRisk = names.filter((name) => covers('write', rules.write, dirname(name)));
  const since = Date.now();
  // A link in place of a folder above one would decide what it holds.
  return [...new Set(atRisk.flatMap((name) => [...foldersAbove(name), name]))].map((name) => {
    const path = join(site.root, name);
    return { name, since, link: linkTarget(path), absent: atRisk.includes(name) && !existsSync(path) };
  });
}

/** The command may have removed a folder above `name`, put a file in its place, or made it read-only. */
function clearWayTo(site: Site, name: string): void {
  for (const folder of ['', ...foldersAbove(name)].map((each) => join(site.root, each))) {
    if (existsSync(folder) && !statSync(folder).isDirectory()) moveAside(site, folder);
    mkdirSync(folder, { recursive: true });
    const { mode } = statSync(folder);
    if ((mode & 0o700) !== 0o700) chmodSync(folder, mode | 0o700);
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

function remedy(name: string, wasAbsent: boolean): string {
  const opening = (path: string): string => `To let it, add: ${permitsLine({ write: [path] }, 'allow')}`;
  if (PROTECTED_FOLDERS.some((folder) => isWithin(folder, name))) return opening(`${name}/**`);
  return wasAbsent ? `Heddle itself would run what is there. ${opening(name)}` : HOW_TO_SPARE;
}

function sweep(site: Site, watches: Watch[]): Failure | undefined {
  unlockWayTo(
    site,
    watches.map(({ name }) => name),
  );
  const messages = watches.flatMap(({ name, link, absent, since }) => {
    const path = join(site.root, name);
    const relinked = linkTarget(path) !== link;
    if (!(relinked || (absent && existsSync(path))) || isSanctioned(site.root, name, since)) return [];
    clearWayTo(site, name);
    const moved = isThere(path)
      ? `created the protected path ${name}, now moved to ${moveAside(site, path)}`
      : undefined;
    if (link !== undefined) symlinkSync(link, path);
    return [`The command ${moved ?? `removed the protected link ${name}, now put back`}. ${remedy(name, absent)}`];
  });
  return messages.length > 0 ? { code: 'SEC-004', message: messages.join('\n') } : undefined;
}

/** Readies the workspace for a sandboxed command, and gives the way to put it right once the command's tree is gone. */
export function openGuard(site: Site): (rules: Rules, authority: Authority) => () => Failure | undefined {
  const { root } = site;
  const file = join(site.writer?.folder ?? inRun(site), 'pending.json');
  const inFlight = new Set<Pending>();
  const all = (): Pending => ({
    watches: [...new Set([...inFlight].flatMap(({ watches }) => watches))],
    placeholders: [...inFlight].flatMap(({ placeholders }) => placeholders),
  });
  // On disk, in case the engine dies first. The next command then takes it over.
  const save = (): void => {
    if (inFlight.size === 0) return rmSync(file, { force: true });
    writeFileSync(`${file}.new`, JSON.stringify(all()));
    renameSync(`${file}.new`, file);
  };
  return (rules, authority) => {
    if (rules.confined) unlockWayTo(site, [...PROTECTED_FOLDERS, ...installationOf(site, authority)]);
    const absent = PROTECTED_FOLDERS.filter((name) => !existsSync(join(root, name)));
    const isLeftOver = inFlight.size === 0 && existsSync(file);
    const own: Pending = isLeftOver ? JSON.parse(readFileSync(file, 'utf8')) : { watches: [], placeholders: [] };
    own.placeholders.push(...makePlaceholders(root, writablePatterns(rules, authority), all().placeholders));
    const isWatched = (name: string): boolean => own.watches.some((watch) => watch.name === name);
    // What another command has just made must not pass for having been there before.
    for (const watch of watchesOf(site, rules, authority).filter(({ name }) => !isWatched(name))) {
      own.watches.push(all().watches.find(({ name }) => name === watch.name) ?? watch);
    }
    const sanctionMade = (names: string[]): void => {
      for (const name of names) if (existsSync(join(root, name))) sanction(root, name);
    };
    sanctionMade(absent);
    if (own.watches.length + own.placeholders.length > 0) {
      inFlight.add(own);
      save();
    }
    return () => {
      const wasPending = inFlight.delete(own);
      const violation = sweep(site, own.watches);
      const stillUsed = all().placeholders;
      for (const path of own.placeholders.toReversed()) if (!stillUsed.includes(path)) removeIfUnused(path);
      sanctionMade(absent.filter((name) => rules.write === true && (!rules.confined || !mayWrite(authority, name))));
      if (wasPending) save();
      return violation;
    };
  };
}
