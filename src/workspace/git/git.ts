import { execFile, execFileSync } from 'node:child_process';
import { existsSync, statfsSync } from 'node:fs';
import { HeddleError } from '../../program/errors.ts';
import { systemProgram } from '../programs.ts';
import type { Env } from '../site.ts';

export interface GitOptions {
  cwd: string;
  env: Env;
  /** Set after the variables that point git at another repository are dropped from `env`. */
  variables?: Env;
  input?: string | Uint8Array;
  signal?: AbortSignal;
}

/** A git hook that starts Heddle has these set. */
const REDIRECTING = /^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|\w*OBJECT_DIRECTOR\w+|\w+_PATHSPECS)$/;

/** This git runs outside the sandbox, and a hook or a monitor may be a file that an agent wrote. */
const SETTINGS = ['core.hooksPath=/dev/null', 'core.fsmonitor=false', 'core.splitIndex=false', 'core.safecrlf=false'];

const LEAST_ROOM = 1 << 20;

/** Git often says only that it could not write, and not why. */
function isFull(folder: string | undefined): boolean {
  if (!folder || !existsSync(folder)) return false;
  const { blocks, bavail, bsize } = statfsSync(folder);
  return blocks > 0 && bavail * bsize < LEAST_ROOM;
}

/** A full disk is no step's failure: it stops the run, which can then go on from there. */
function failureOf(said: string, written: string | undefined): HeddleError {
  // What follows "remote:" is about another machine's disk.
  if (
    !isFull(written) &&
    !/^(?!.*remote:).*(No space left on device|Disk quota exceeded|Out of diskspace)/m.test(said)
  ) {
    return new HeddleError('RUN-001', said);
  }
  return new HeddleError('STORE-001', `The disk is full. Free some space, then try again. ${said}`);
}

function invocationOf(args: string[], { cwd, env, variables }: GitOptions) {
  const program = systemProgram('git', env, cwd);
  if (!program) throw new HeddleError('RUN-001', 'git is not installed, or is not on the PATH.');
  const kept = Object.fromEntries(Object.entries(env).filter(([name]) => !REDIRECTING.test(name)));
  const all = [...SETTINGS.flatMap((setting) => ['-c', setting]), ...args];
  return {
    program,
    all,
    options: { cwd, maxBuffer: 2 ** 28, env: { ...kept, GIT_TERMINAL_PROMPT: '0', ...variables } },
  };
}

/** Only for what is rare and brief, since it blocks the thread. */
export function gitSync(args: string[], how: Omit<GitOptions, 'input' | 'signal'>): string {
  const { program, all, options } = invocationOf(args, how);
  return execFileSync(program, all, { ...options, encoding: 'utf8', stdio: 'pipe' });
}

/** Gives its stdout. Throws `RUN-001`, with what git said. */
export async function gitBytes(args: string[], how: GitOptions): Promise<Buffer> {
  const { variables, input, signal } = how;
  const { program, all, options } = invocationOf(args, how);
  return new Promise((resolve, reject) => {
    const child = execFile(program, all, { ...options, signal, encoding: 'buffer' }, (error, stdout, stderr) => {
      if (error)
        reject(
          failureOf(`git ${args[0]} failed: ${String(stderr).trim() || error.code}`, variables?.GIT_OBJECT_DIRECTORY),
        );
      else resolve(stdout);
    });
    child.stdin?.on('error', () => {}).end(input);
  });
}

export async function git(args: string[], options: GitOptions): Promise<string> {
  return String(await gitBytes(args, options));
}

/** The entries of a list that git printed with `-z`. */
export function entriesOf(list: string): string[] {
  return list.split('\0').filter(Boolean);
}
