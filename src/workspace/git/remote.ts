import { setTimeout as sleep } from 'node:timers/promises';
import { HeddleError } from '../../program/errors.ts';
import type { Env } from '../site.ts';
import { type GitOptions, git } from './git.ts';
import { gitId, writeCommit } from './objects.ts';

export interface Remote {
  url: string;
  /** Its credentials, as git's own variables, so that they are in no file and on no command line. */
  variables: Env;
}

const ATTEMPTS = 4;
const TRANSFER_MS = 10 * 60_000;

/** The checkout's `origin`. The forge's token goes with requests to the forge's own host alone. */
export async function originOf(options: GitOptions): Promise<Remote> {
  const url = await gitId(['remote', 'get-url', 'origin'], options).catch(() => {
    throw new HeddleError(
      'RUN-011',
      `${options.cwd} is no clone with an "origin". Run this in a clone of the repository.`,
    );
  });
  const { GITHUB_TOKEN, GH_TOKEN, GITHUB_SERVER_URL = 'https://github.com', GIT_CONFIG_COUNT } = options.env;
  const token = (GITHUB_TOKEN || GH_TOKEN)?.trim();
  if (!token) return { url, variables: {} };
  const login = Buffer.from(`x-access-token:${token}`).toString('base64');
  const from = Number(GIT_CONFIG_COUNT ?? 0);
  const variables: Env = { GIT_CONFIG_COUNT: `${from + 2}` };
  // The empty value drops a header that the checkout has stored, since two of them are refused.
  for (const [at, value] of ['', `Authorization: Basic ${login}`].entries()) {
    variables[`GIT_CONFIG_KEY_${from + at}`] = `http.${GITHUB_SERVER_URL}/.extraHeader`;
    variables[`GIT_CONFIG_VALUE_${from + at}`] = value;
  }
  return { url, variables };
}

/** Runs a git command that names the remote between `before` and `after`. */
export function reach(remote: Remote, before: string[], after: string[], options: GitOptions): Promise<string> {
  const variables = { ...options.variables, ...remote.variables };
  return git([...before, '--', remote.url, ...after], {
    ...options,
    variables,
    signal: AbortSignal.timeout(TRANSFER_MS),
  });
}

/** For what may fail for a moment, as any request to a server can. */
export async function persistently<T>(work: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await work();
    } catch (error) {
      if (attempt === ATTEMPTS || (error instanceof HeddleError && error.code !== 'RUN-001')) throw error;
      await sleep(100 * 4 ** attempt);
    }
  }
}

export async function fetchInto(
  remote: Remote,
  what: string[],
  options: GitOptions,
  flags: string[] = [],
): Promise<void> {
  const quietly = ['fetch', '--quiet', '--no-tags', '--no-auto-gc', '--no-recurse-submodules', '--no-write-fetch-head'];
  await persistently(() => reach(remote, [...quietly, ...flags], what, options));
}

export async function fetchCommit(remote: Remote, commit: string, options: GitOptions): Promise<void> {
  await git(['cat-file', '-e', `${commit}^{commit}`], options).catch(() => fetchInto(remote, [commit], options));
}

/** Fetches a branch, and gives its newest commit. There is none if the remote has no such branch. */
export async function fetchBranch(remote: Remote, branch: string, options: GitOptions): Promise<string | undefined> {
  const ref = `refs/heads/${branch}`;
  const listed = await persistently(() => reach(remote, ['ls-remote'], [ref], options));
  const tip = listed
    .split('\n')
    .find((line) => line.endsWith(`\t${ref}`))
    ?.split('\t')[0];
  if (tip) await fetchCommit(remote, tip, options);
  return tip;
}

/** Never forces: what others have pushed to the branch is merged in. Doing it again changes nothing. */
export function pushCommit(remote: Remote, commit: string, branch: string, options: GitOptions): Promise<void> {
  const holds = (newer: string, older: string): Promise<boolean> =>
    git(['merge-base', '--is-ancestor', older, newer], options).then(
      () => true,
      () => false,
    );
  const merged = async (tip: string): Promise<string> => {
    const tree = await gitId(['merge-tree', '--write-tree', tip, commit], options).catch(() => {
      throw new HeddleError('RUN-009', `The branch ${branch} has new commits that conflict with this run's changes.`);
    });
    return writeCommit(tree, [tip, commit], `Merge the run's changes into ${branch}`, options);
  };
  return persistently(async () => {
    const tip = await fetchBranch(remote, branch, options);
    if (tip && (await holds(tip, commit))) return;
    const next = !tip || (await holds(commit, tip)) ? commit : await merged(tip);
    await reach(remote, ['push', '--quiet', '--no-verify'], [`${next}:refs/heads/${branch}`], options);
  });
}
