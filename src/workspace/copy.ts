import { appendFileSync, constants, cpSync, lstatSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import { isEnvFile } from '../program/path-patterns.ts';
import { entriesOf, git } from './git/git.ts';
import { type Repository, repositoryOf } from './git/repository.ts';
import { pathFrom, realPath } from './paths.ts';
import { contains } from './sandbox/mounts.ts';
import type { Env } from './site.ts';

/** Too large to copy for each test, and needed by most commands. */
const DEPENDENCIES = new Set(['node_modules', '.venv', 'venv', 'vendor']);
const DEFINITIONS = new Set(['.heddle', '.claude']);

interface Original {
  root: string;
  home: string;
  env: Env;
}

/** Paths from the top of the checkout. */
interface Contents {
  tracked: string[];
  copied: string[];
  linked: string[];
}

async function contentsOf({ top }: Repository, folder: string, env: Env): Promise<Contents> {
  const list = async (...flags: string[]): Promise<string[]> =>
    entriesOf(await git(['ls-files', '-z', ...flags], { cwd: top, env }));
  const others = ['--others', '--exclude-standard', '--directory'];
  const [tracked, untracked, ignored] = await Promise.all([
    list('--cached'),
    list(...others, '--', `:(literal)${folder || '.'}`),
    list(...others, '--ignored'),
  ]);
  // An ignored folder is most often a build's output, which the test's commands make again.
  const kept = ignored.filter((path) => !path.endsWith('/') || DEFINITIONS.has(basename(path)));
  const linked = ignored.filter((path) => DEPENDENCIES.has(basename(path))).map((path) => path.replace(/\/$/, ''));
  return { tracked, copied: [...new Set([...tracked, ...untracked, ...kept])], linked };
}

/** The history and every ref, with the objects borrowed. It has no remote to push to. */
async function mirror({ top, gitDir }: Repository, to: string, env: Env): Promise<void> {
  await git(['clone', '--quiet', '--mirror', '--shared', '--template=', '--', top, to], { cwd: top, env });
  await git(['config', '--remove-section', 'remote.origin'], { cwd: to, env });
  await git(['config', 'core.bare', 'false'], { cwd: to, env });
  for (const name of ['HEAD', 'index', 'info/exclude']) {
    if (lstatSync(join(gitDir, name), { throwIfNoEntry: false })) cpSync(join(gitDir, name), join(to, name));
  }
  mkdirSync(join(to, 'info'), { recursive: true });
  // A pattern that ends in "/" does not match a link.
  appendFileSync(join(to, 'info/exclude'), `\n${[...DEPENDENCIES].join('\n')}\n`);
}

function copyFiles(from: string, to: string, { tracked, copied, linked }: Contents, leftOut: string[]): void {
  const borrowed = new Set(linked.map((path) => join(from, path)));
  const isPrivate = (path: string): boolean =>
    isEnvFile(basename(path)) && !tracked.includes(pathFrom(from, path) ?? '');
  const filter = (path: string): boolean => {
    const [name, stats] = [basename(path), lstatSync(path, { throwIfNoEntry: false })];
    if (name === 'node_modules' && stats?.isDirectory()) borrowed.add(path);
    if (borrowed.has(path) || name === '.git' || leftOut.some((folder) => contains(folder, path))) return false;
    return !!stats && (stats.isDirectory() || ((stats.isFile() || stats.isSymbolicLink()) && !isPrivate(path)));
  };
  const options = { recursive: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE, filter };
  for (const path of copied) cpSync(join(from, path.replace(/\/$/, '')), join(to, path.replace(/\/$/, '')), options);
  for (const path of borrowed) {
    const link = join(to, pathFrom(from, path) as string);
    mkdirSync(dirname(link), { recursive: true });
    if (!lstatSync(link, { throwIfNoEntry: false })) symlinkSync(path, link);
  }
}

/**
 * Gives the way to copy a workspace, with its uncommitted changes and less its untracked `.env` files, to a new folder. That gives
 * the root of the copy. `scratch` is an empty folder that outlasts the copies.
 */
export async function copierOf({ root, home, env }: Original, scratch: string): Promise<(to: string) => string> {
  const repository = repositoryOf(root);
  const top = repository?.top ?? root;
  const folder = pathFrom(top, root) ?? '';
  const history = join(scratch, 'history');
  const contents = repository
    ? await contentsOf(repository, folder, env)
    : { tracked: [], copied: readdirSync(root), linked: readdirSync(root).filter((name) => DEPENDENCIES.has(name)) };
  if (repository) await mirror(repository, history, env);
  return (to) => {
    mkdirSync(join(to, folder), { recursive: true });
    copyFiles(top, to, contents, [realPath(home), scratch]);
    if (repository) cpSync(history, join(to, '.git'), { recursive: true });
    return posix.join(to, folder);
  };
}
