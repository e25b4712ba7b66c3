import { type Authority, type Grant, NO_PERMITS, PERMIT_KEYS, type Permits } from './authority.ts';
import { includes, isProtected, matches, namesProtected, subtreeOf, tidy } from './path-patterns.ts';
import { literally } from './regexp.ts';

type Key = keyof Permits;

/** Why not, with the line that would allow it. Each `may…` function gives `undefined` for yes. */
export type Refusal = string | undefined;

function wildcard(pattern: string, name: string): boolean {
  if (!pattern.includes('*')) return pattern === name;
  const parts = pattern.split(/\*+/).map(literally);
  return new RegExp(`^${parts.join('.*')}$`).test(name);
}

function hostName(host: string): string {
  return host.toLowerCase().replace(/^\[|\]$|\.$/g, '');
}

/** `./npm` is a file of the workspace, and is not `npm`. */
function programName(program: string): string {
  return /^[^/]+\//.test(program) ? `./${tidy(program)}` : program;
}

function entryCovers(key: Key, wide: string, narrow: string): boolean {
  if (key === 'read' || key === 'write') {
    return includes(wide, narrow) && (namesProtected(wide, key) || !namesProtected(narrow, key));
  }
  if (key === 'exec') return programName(wide) === programName(narrow);
  if (key === 'net') return wildcard(hostName(wide), hostName(narrow));
  return key === 'tools' ? wildcard(wide, narrow) : wide === narrow;
}

/** Whether a key's grant allows all of `needed`. `**` covers no protected path, though `true` does. */
export function covers(key: Key, grant: Grant, needed: string | Grant): boolean {
  if (grant === true) return true;
  if (needed === true) return (key === 'read' || key === 'write') && covers(key, grant, '**');
  return [needed].flat().every((entry) => grant.some((wide) => entryCovers(key, wide, entry)));
}

/** The entries of each that the other covers. Two globs that only overlap have none in common. */
export function commonGrant(key: Key, a: Grant, b: Grant): Grant {
  if (a === true) return b;
  if (b === true) return a;
  return [...new Set([...a.filter((entry) => covers(key, b, entry)), ...b.filter((entry) => covers(key, a, entry))])];
}

export function intersect(a: Permits, b: Permits): Permits {
  const both = { ...NO_PERMITS };
  for (const key of PERMIT_KEYS) both[key] = commonGrant(key, a[key], b[key]);
  return both;
}

/** A sandbox mounts files and folders, so it can hold a command to a path, `DIR/**` or `**`, and to no other glob. */
export function enforceableOnCommands(pattern: string): boolean {
  return subtreeOf(pattern) !== undefined;
}

/** YAML to paste, such as `permits: {exec: [npm]}`. Empty keys are left out. */
export function permitsLine(needs: Partial<Permits>, block: 'permits' | 'allow' = 'permits'): string {
  const plain = /^(?!(true|false|null)$)[a-z_][\w./-]*$/i;
  const scalar = (entry: string): string => (plain.test(entry) ? entry : JSON.stringify(entry));
  const entries = PERMIT_KEYS.flatMap((key) => {
    const grant = needs[key] ?? [];
    if (grant === true) return [`${key}: true`];
    return grant.length > 0 ? [`${key}: [${grant.map(scalar).join(', ')}]`] : [];
  });
  return `${block}: {${entries.join(', ')}}`;
}

function notPermitted(action: string, key: Key, entry: string): string {
  return `${action} is not permitted. Each "permits" above this step would need it: ${permitsLine({ [key]: [entry] })}`;
}

function notOpened(problem: string, key: Key, entry: string): string {
  return `${problem} To open it, add this to the workflow or the config: ${permitsLine({ [key]: [entry] }, 'allow')}`;
}

function mayUse(authority: Authority, key: Key, entry: string, verb: string): Refusal {
  const permitted = authority.permits.every((permits) => covers(key, permits[key], entry));
  return permitted ? undefined : notPermitted(`${verb} ${entry}`, key, entry);
}

function mayAccess(authority: Authority, mode: 'read' | 'write', written: string): Refusal {
  const path = tidy(written);
  const action = `${mode === 'read' ? 'Reading' : 'Writing'} ${path || 'the workspace'}`;
  const consents = (grant: Grant): boolean => grant === true || grant.some((pattern) => matches(pattern, path));
  if (!authority.permits.every((permits) => consents(permits[mode]))) return notPermitted(action, mode, path || '**');
  if (!isProtected(path, mode)) return undefined;
  if (authority.opened[mode].some((pattern) => namesProtected(pattern, mode) && matches(pattern, path)))
    return undefined;
  return notOpened(`${action} is refused: it is a protected path.`, mode, path);
}

/** `path` is relative to the workspace, with its links already resolved. */
export function mayRead(authority: Authority, path: string): Refusal {
  return mayAccess(authority, 'read', path);
}

export function mayWrite(authority: Authority, path: string): Refusal {
  return mayAccess(authority, 'write', path);
}

export function mayExec(authority: Authority, program: string): Refusal {
  return mayUse(authority, 'exec', program, 'Starting');
}

/** For an agent, whose network is off until a host is named. */
export function mayReach(authority: Authority, host: string): Refusal {
  const name = hostName(host);
  const refusal = mayUse(authority, 'net', name, 'Reaching');
  if (refusal || covers('net', authority.opened.net, name)) return refusal;
  return notOpened(`Reaching ${name} is refused: an agent's network is off.`, 'net', name);
}

export function mayUseTool(authority: Authority, tool: string): Refusal {
  return mayUse(authority, 'tools', tool, 'Calling');
}

export function mayUseSecret(authority: Authority, name: string): Refusal {
  if (authority.origin === 'model') return `The secret ${name} is refused: what a model wrote gets no secrets.`;
  return mayUse(authority, 'secrets', name, 'Using the secret');
}
