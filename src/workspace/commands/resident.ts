import type { Readable } from 'node:stream';
import { shellWord } from '../../program/shell-word.ts';
import type { Closable } from './idle.ts';
import { MarkedOutput, newMark } from './marked-output.ts';
import { type Plan, type Started, supervise } from './supervisor.ts';

// A resident is a shell that is the first process of a sandbox, and starts one command after another in it.

export const RESIDENT_SHELL = '/bin/dash';

export interface Resident extends Closable {
  /** `ended` says whether the sandbox is as it was before the command, and so fit for another. */
  run(argv: string[], env: Record<string, string>): Started<{ isReusable: boolean }>;
}

const NOT_STARTED = '---';

/**
 * A command that leaves a process behind, or a file in one of the `scratch` folders, takes the sandbox with it. After any
 * other, a mark with its exit status ends each stream.
 */
function preamble(scratch: string[], separate: boolean): string {
  const entries = scratch.flatMap((folder) => [`${shellWord(folder)}/*`, `${shellWord(folder)}/.*`]).join(' ');
  return `exec 7>&2 2>/dev/null
    HEDDLE_look() { set -- ${entries}; HEDDLE_now="$*"; }
    HEDDLE_mark() { printf %s%3s "$@"; ${separate ? 'printf %s%3s "$@" >&7;' : ''} }
    HEDDLE_done() {
      HEDDLE_look
      if kill -s 0 -- -1 || [ "$HEDDLE_now" != "$HEDDLE_before" ]; then exit "$2"; fi
      HEDDLE_mark "$@"
    }
    HEDDLE_look; HEDDLE_before=$HEDDLE_now\n`;
}

/** The pipes are opened anew, so that no flag that one command sets on them, such as O_NONBLOCK, reaches the next. */
function lineFor(argv: string[], env: Record<string, string>, mark: string): string {
  const exports = Object.entries(env).map((entry) => `export ${shellWord(entry.join('='))};`);
  const unstarted = `trap 'printf %s ${mark}${NOT_STARTED}' EXIT;`;
  const command = `(${exports.join(' ')} ${unstarted} exec ${argv.map(shellWord).join(' ')})`;
  return `${command} </dev/null >/proc/self/fd/1 2>/proc/self/fd/7 7>&-; HEDDLE_done ${mark} $?\n`;
}

/** `plan` starts `RESIDENT_SHELL -s` as process 1. */
export async function startResident(plan: Plan, scratch: string[], separate: boolean): Promise<Resident> {
  const shell = await supervise(plan, { stdin: true, separate });
  const streams = [shell.stdout, shell.stderr].filter((stream): stream is Readable => stream !== null);
  const outputs = streams.map((stream) => new MarkedOutput(stream, NOT_STARTED.length));
  shell.stdin?.write(preamble(scratch, separate));

  function run(argv: string[], env: Record<string, string>): ReturnType<Resident['run']> {
    const mark = newMark();
    const parts = outputs.map((output) => output.upTo(mark));
    shell.stdin?.write(lineFor(argv, env, mark));
    const ended = (async () => {
      const status = await parts[0]?.note;
      if (status === NOT_STARTED) shell.stop();
      await parts[1]?.note;
      if (status === undefined) return { ...(await shell.ended), isReusable: false };
      const started = status !== NOT_STARTED;
      return { exit: started ? Number(status) : 1, started, isReusable: started };
    })();
    return { stdin: null, stdout: parts[0]?.stream ?? null, stderr: parts[1]?.stream ?? null, ended, stop: shell.stop };
  }

  return { run, close: () => void shell.stdin?.end(), closed: shell.ended };
}
