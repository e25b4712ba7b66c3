import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Authority } from '../program/authority.ts';
import { permitsLine, type Refusal } from '../program/grants.ts';
import { isWithin, subtreeOf } from '../program/path-patterns.ts';
import { linkTarget, pathFrom, realPath } from './paths.ts';
import { searchPath } from './programs.ts';
import type { Site } from './site.ts';

// Whoever changes what Heddle runs from has the user's rights at the next `heddle` command.

type Place = Pick<Site, 'root' | 'env'>;
type Manifest = Partial<Record<'dependencies' | 'optionalDependencies' | 'peerDependencies', object>>;

export const PACKAGE = resolve(import.meta.dirname, '../..');
/** These are found on the PATH, and run outside the sandbox. */
const PROGRAMS = ['heddle', 'wf', 'node', 'sh', 'git', 'bwrap'];
/** SQLite's package needs these only while it is installed. */
const INSTALLERS = ['prebuild-install', 'node-addon-api'];
/** For `require`, `NAME.js` comes before the folder `NAME`. */
const ENDINGS = ['', '.js', '.json', '.node'];

export const HOW_TO_SPARE =
  'Heddle itself may run from there. Use a command that leaves it in place, such as "npm install" for "npm ci", or ' +
  'install Heddle outside the workspace.';

const known = new WeakMap<Place, string[]>();

function upwardFrom(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...upwardFrom(dirname(folder))];
}

/** Each link that is followed on the way to a path, and then where it leads. */
function wayTo(path: string): string[] {
  const end = realPath(path);
  const link = upwardFrom(path).findLast((each) => linkTarget(each) !== undefined);
  if (link === undefined) return [end];
  return [link, ...wayTo(resolve(dirname(link), linkTarget(link) ?? '') + path.slice(link.length))];
}

/** Heddle's package, those that it loads, and each place where Node would look for one of them first. */
function packagePaths(withPeers: boolean): string[] {
  const packages = new Set([PACKAGE]);
  const tried: string[] = [];
  for (const folder of packages) {
    const manifest = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as Manifest;
    const peers = withPeers ? manifest.peerDependencies : {};
    const names = Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies, ...peers });
    for (const name of names.filter((each) => !INSTALLERS.includes(each))) {
      const places = upwardFrom(folder).map((above) => join(above, 'node_modules', name));
      const found = places.find((place) => existsSync(join(place, 'package.json')));
      const looked = found ? places.slice(0, places.indexOf(found) + 1) : places;
      tried.push(...looked.flatMap((place) => ENDINGS.map((ending) => place + ending)));
      if (found) packages.add(realPath(found));
    }
  }
  return [...packages, ...tried];
}

function programPaths(folders: string[]): string[] {
  const paths = folders.flatMap((folder) => PROGRAMS.map((name) => join(folder, name)));
  return paths.filter((path) => !existsSync(path) || !statSync(path).isDirectory());
}

/** An agent that works on Heddle's own source has to be able to change it. */
export function isOwnSource(root: string): boolean {
  return root === PACKAGE;
}

/** Paths from `root`, none of which is inside another. Some are links, and some are absent and have to stay so. */
export function findInstallation({ root, env }: Place, { withPeers = false } = {}): string[] {
  if (isOwnSource(root)) return [];
  const onPath = searchPath(env).map((folder) => resolve(root, folder));
  // npm puts these first on the PATH of what it starts.
  const ofNpm = [root, ...upwardFrom(PACKAGE)].map((folder) => join(folder, 'node_modules/.bin'));
  const paths = pathFrom(root, PACKAGE)
    ? [...packagePaths(withPeers), ...programPaths([...onPath, ...ofNpm])]
    : programPaths(onPath.filter((folder) => isWithin(folder, root) || isWithin(realPath(folder), root)));
  const names = [...new Set([process.execPath, ...paths].flatMap(wayTo))].flatMap((path) => pathFrom(root, path) || []);
  return names.filter((name) => !names.some((other) => other !== name && isWithin(name, other)));
}

/** The part of it that a step may not write: all that its `allow` or `permits` does not name exactly. */
export function installationOf(place: Place, { opened }: Authority): string[] {
  const names = known.get(place) ?? findInstallation(place);
  known.set(place, names);
  return names.filter((name) => !opened.write.some((pattern) => subtreeOf(pattern) === name));
}

/** A file in place of a folder above one of `names` counts too, since it may be a link. Letter case is ignored. */
export function mayChangeInstallation(names: string[], path: string): Refusal {
  const lower = path.toLowerCase();
  const name = names.find((each) => isWithin(lower, each.toLowerCase()) || isWithin(each.toLowerCase(), lower));
  if (name === undefined || path === '') return undefined;
  const line = permitsLine({ write: [name] }, 'allow');
  return `Writing ${path} is refused: Heddle itself may run from there. To open it, add this to the workflow: ${line}`;
}
