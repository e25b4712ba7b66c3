import { existsSync, lstatSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join, posix } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { HeddleError, messageOf } from '../../program/errors.ts';
import { isEnvFile } from '../../program/path-patterns.ts';
import { pathFrom, realPath } from '../paths.ts';
import { type SecretSources, secretsOf } from '../secrets.ts';
import { type Env, inRun } from '../site.ts';
import { entriesOf, type GitOptions, git } from './git.ts';
import { ENGINE_IDENTITY } from './objects.ts';
import { repositoryOf } from './repository.ts';
import { listFiles, stage } from './staging.ts';

interface WorktreeOptions {
  /** The project root. */
  repository: string;
  home: string;
  run: string;
  env: Env;
}

const ATTEMPTS = 6;

/** Cuts the branch `heddle/RUN` from HEAD. `root` is the project root inside the new worktree. */
export async function addWorktree(place: WorktreeOptions): Promise<{ root: string; branch: string }> {
  const project = realPath(place.repository);
  const top = repositoryOf(project)?.top;
  if (!top) throw new HeddleError('RUN-011', '--worktree needs a git repository. Run "git init" and commit first.');
  const options = { cwd: top, env: place.env };
  const head = await git(['rev-parse', '--verify', 'HEAD^{commit}'], { ...options, variables: { LC_ALL: 'C' } }).catch(
    (error: unknown) => {
      // Git may also be missing, or distrust the folder's owner.
      if (!/single revision/.test(messageOf(error))) throw error;
      throw new HeddleError('RUN-011', '--worktree starts from HEAD, and this repository has no commit. Commit first.');
    },
  );
  const branch = `heddle/${place.run}`;
  const folder = realPath(inRun(place, 'worktree'));
  mkdirSync(inRun(place), { recursive: true, mode: 0o700 });
  // A branch cut from a commit tracks nothing, so git has no need of the lock on its config.
  await git(['branch', '--no-track', branch, head.trim()], options);
  for (let attempt = 1; !existsSync(join(folder, '.git')); attempt += 1) {
    // Git stumbles over a worktree that another process has half made.
    await git(['worktree', 'add', '--quiet', folder, branch], options).catch(async (error: unknown) => {
      if (attempt < ATTEMPTS) return sleep(attempt * 40);
      await git(['branch', '-D', branch], options).catch(() => {});
      throw error;
    });
  }
  const root = join(folder, pathFrom(top, project) ?? '');
  mkdirSync(root, { recursive: true });
  return { root, branch };
}

function refuseSecrets(top: string, paths: string[], values: string[]): void {
  if (values.length === 0) return;
  for (const path of paths) {
    const file = join(top, path);
    if (!existsSync(file) || !lstatSync(file).isFile()) continue;
    const content = readFileSync(file);
    if (!values.some((value) => content.includes(value))) continue;
    throw new HeddleError(
      'SEC-004',
      `${path} holds a secret's value, so nothing was committed. Take it out of ${file}.`,
    );
  }
}

/** The user's identity where git has one. */
async function identity(options: GitOptions): Promise<Env> {
  return git(['var', 'GIT_AUTHOR_IDENT'], options).then(
    () => ({}),
    () => ENGINE_IDENTITY,
  );
}

/** Makes a commit of all changes but new `.env` files, if there are any. */
export async function commitFiles(
  parent: string,
  message: string,
  { env, secrets, settings }: SecretSources,
  options: GitOptions,
): Promise<string | undefined> {
  const staged = async (): Promise<string[]> =>
    entriesOf(await git(['diff-index', '--cached', '--name-only', '-z', parent], options));
  const { modified, untracked } = await listFiles('', options);
  const changed = [...modified, ...untracked.filter((path) => !isEnvFile(posix.basename(path)))];
  refuseSecrets(options.cwd, [...changed, ...(await staged())], secretsOf(env, secrets, settings).values);
  await stage({ changed }, options);
  if ((await staged()).length === 0) return undefined;
  const tree = (await git(['write-tree'], options)).trim();
  const variables = { ...options.variables, ...(await identity(options)) };
  return (
    await git(['commit-tree', '-p', parent, tree], { ...options, variables, input: `${message.trim()}\n` })
  ).trim();
}

/** Moves HEAD to such a commit, and gives it. */
export async function commitWorktree(
  root: string,
  message: string,
  sources: SecretSources,
): Promise<string | undefined> {
  const top = repositoryOf(realPath(root))?.top;
  if (!top)
    throw new HeddleError('RUN-011', `The run's worktree ${root} is gone. Its branch has all that was committed.`);
  const options = { cwd: top, env: sources.env };
  const commit = await commitFiles('HEAD', message, sources, options);
  if (commit) await git(['update-ref', 'HEAD', commit], { ...options, variables: await identity(options) });
  return commit;
}

/** The branch stays. It does nothing for a run that has no worktree. */
export async function removeWorktree(place: WorktreeOptions): Promise<void> {
  const folder = realPath(inRun(place, 'worktree'));
  const repository = repositoryOf(folder);
  if (repository?.top === folder) {
    await git(['worktree', 'remove', '--force', folder], { cwd: repository.commonDir, env: place.env }).catch(() => {});
  }
  rmSync(folder, { recursive: true, force: true });
}
