import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { HeddleError } from '../program/errors.ts';
import { isFolder } from '../workspace/paths.ts';

export type Env = Record<string, string | undefined>;

export const CONFIG_FILE = '.heddle/config.yaml';
export const LOCK_FILE = '.heddle/heddle.lock';
export const TESTS_FOLDER = '.heddle/tests';
export const WORKFLOWS_FOLDER = '.heddle/workflows';
/** Claude Code's scripts, of which only the `.js` files count. */
export const SCRIPTS_FOLDER = '.claude/workflows';

/** The nearest folder upward with `.heddle/`, else the git root, else `cwd`; as a real path. */
export function findRoot(cwd: string): string {
  if (!isFolder(cwd)) throw new HeddleError('RUN-011', `${cwd} is not a folder. Start Heddle inside your project.`);
  const start = realpathSync.native(cwd);
  let gitRoot: string | undefined;
  for (let folder = start; ; folder = dirname(folder)) {
    if (isFolder(join(folder, '.heddle'))) return folder;
    // In a worktree or a submodule, `.git` is a file.
    if (gitRoot === undefined && existsSync(join(folder, '.git'))) gitRoot = folder;
    if (dirname(folder) === folder) return gitRoot ?? start;
  }
}

/** Where run state lives. This does not create it. */
export function homeOf(env: Env, platform: NodeJS.Platform = process.platform): string {
  if (env.HEDDLE_HOME) return resolve(env.HEDDLE_HOME);
  const user = env.HOME || homedir();
  if (env.XDG_STATE_HOME && isAbsolute(env.XDG_STATE_HOME)) return join(env.XDG_STATE_HOME, 'heddle');
  if (platform === 'darwin') return join(user, 'Library', 'Application Support', 'heddle');
  if (platform === 'win32') return join(env.LOCALAPPDATA || join(user, 'AppData', 'Local'), 'heddle');
  return join(user, '.local', 'state', 'heddle');
}
