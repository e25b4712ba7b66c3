import { type GitOptions, git, gitBytes } from './git.ts';

/** Who commits where git knows of nobody. */
export const ENGINE_IDENTITY = {
  GIT_AUTHOR_NAME: 'Heddle',
  GIT_AUTHOR_EMAIL: 'heddle@localhost',
  GIT_COMMITTER_NAME: 'Heddle',
  GIT_COMMITTER_EMAIL: 'heddle@localhost',
};

/** For the commands that print one id. */
export async function gitId(args: string[], options: GitOptions): Promise<string> {
  return (await git(args, options)).trim();
}

export function writeTree(
  entries: [name: string, type: 'blob' | 'tree', id: string][],
  options: GitOptions,
): Promise<string> {
  const lines = entries.map(([name, type, id]) => `${type === 'tree' ? '040000' : '100644'} ${type} ${id}\t${name}\n`);
  return gitId(['mktree'], { ...options, input: lines.join('') });
}

export function writeCommit(tree: string, parents: string[], message: string, options: GitOptions): Promise<string> {
  const args = ['commit-tree', '--no-gpg-sign', ...parents.flatMap((parent) => ['-p', parent]), tree];
  return gitId(args, { ...options, variables: { ...ENGINE_IDENTITY, ...options.variables }, input: `${message}\n` });
}

/** The contents of many objects, from one process. An object that is not there is `undefined`. */
export async function readObjects(names: string[], options: GitOptions): Promise<(Buffer | undefined)[]> {
  if (names.length === 0) return [];
  const all = await gitBytes(['cat-file', '--batch'], { ...options, input: `${names.join('\n')}\n` });
  let at = 0;
  return names.map(() => {
    const start = all.indexOf('\n', at) + 1;
    const size = /^\w+ \w+ (\d+)\n$/.exec(all.toString('utf8', at, start))?.[1];
    at = size === undefined ? start : start + Number(size) + 1;
    return size === undefined ? undefined : all.subarray(start, at - 1);
  });
}
