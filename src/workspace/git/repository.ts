import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { orNothing, realPath } from '../paths.ts';

export interface Repository {
  /** The top of the checkout, which may be above the workspace. */
  top: string;
  /** Holds this checkout's index. */
  gitDir: string;
  /** Holds the objects. It is another folder than `gitDir` for a worktree. */
  commonDir: string;
}

function pointer(file: string): string {
  const written = readFileSync(file, 'utf8').replace(/^gitdir: /, '');
  return realPath(resolve(dirname(file), written.trimEnd()));
}

/** How many characters an object's id has. Git takes this setting from no other file. */
export function idLengthIn({ commonDir }: Repository): number {
  const config = orNothing(() => readFileSync(join(commonDir, 'config'), 'utf8')) ?? '';
  return /^\s*objectformat\s*=\s*"?sha256/im.test(config) ? 64 : 40;
}

/** Reads git's own pointers, which is much quicker than asking it. */
export function repositoryOf(top: string): Repository | undefined {
  const dotGit = join(top, '.git');
  const stats = statSync(dotGit, { throwIfNoEntry: false });
  const gitDir = stats && (stats.isFile() ? pointer(dotGit) : realPath(dotGit));
  if (!gitDir || !existsSync(join(gitDir, 'HEAD')))
    return dirname(top) === top ? undefined : repositoryOf(dirname(top));
  const common = join(gitDir, 'commondir');
  return { top, gitDir, commonDir: existsSync(common) ? pointer(common) : gitDir };
}
