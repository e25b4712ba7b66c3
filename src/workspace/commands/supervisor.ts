import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Duplex, Readable, Writable } from 'node:stream';
import { isExecutable, systemProgram } from '../programs.ts';
import { withoutInherited } from './descriptors.ts';
import { hasStarted, namespaceGone } from './namespace.ts';
import { FIRST_INPUT, type Shape, scriptFor } from './supervisor-script.ts';

/** A process to start, with any sandbox already wrapped around it. */
export interface Plan extends Pick<Shape, 'namespaced'> {
  argv: string[];
  env: Record<string, string>;
  cwd: string;
  /** What it reads from the descriptors 4 and 5. */
  inputs?: Buffer[];
}

export interface Streams extends Omit<Shape, 'namespaced'> {
  /** All of the standard input, where that is known at the start. */
  input?: string;
}

export interface Started<More = unknown> {
  stdin: Writable | null;
  stdout: Readable | null;
  stderr: Readable | null;
  /** Settles once the whole tree is gone. Without `started`, the output is the sandbox's reason. */
  ended: Promise<{ exit: number; started: boolean } & More>;
  stop: () => void;
}

const KILLED = 137;
const GRACE_MS = 1000;

function signalGroup({ pid }: ChildProcess, signal: NodeJS.Signals): void {
  try {
    if (pid) process.kill(-pid, signal);
  } catch {
    // Nothing of it is left.
  }
}

/** Descriptor 3 of a supervisor, on which it reports. Ending it ends the supervisor and all that it has started. */
export const lifelineOf = (child: ChildProcess): Duplex => child.stdio[3] as Duplex;

/** Follows the command that a supervisor starts next. `drained` settles once all of its output has arrived. */
export function follow(
  child: ChildProcess,
  drained: Promise<unknown>,
  namespaced = false,
  onExit?: () => void,
): Pick<Started, 'ended' | 'stop'> & { hasRun: () => boolean } {
  const lifeline = lifelineOf(child);
  let report = '';
  let isOver = false;
  let stopped = false;
  let timer: NodeJS.Timeout | undefined;
  const later = (action: () => void): void => {
    clearTimeout(timer);
    timer = setTimeout(action, GRACE_MS);
  };
  const stop = (): void => {
    lifeline.end();
    later(() => {
      signalGroup(child, 'SIGKILL');
      for (const stream of child.stdio) stream?.destroy();
    });
  };
  const exitOf = (): string | undefined => /^exit (\d+)\n/m.exec(report)?.[1];
  const reported = new Promise<void>((resolve) => {
    const done = (): void => {
      lifeline.off('data', read).off('close', done);
      resolve();
    };
    const read = (chunk: Buffer): void => {
      report += chunk.toString();
      if (exitOf() === undefined) return;
      onExit?.();
      // What it left in the background would keep the output open. The relays ignore this signal, and drain.
      if (!namespaced) signalGroup(child, 'SIGTERM');
      later(stop);
      done();
    };
    lifeline.on('data', read).on('close', done);
  });
  const ended = Promise.all([reported, drained]).then(async () => {
    isOver = true;
    clearTimeout(timer);
    await namespaceGone(report);
    const exit = Number(exitOf() ?? KILLED);
    return { exit, started: !namespaced || stopped || exit > 128 || hasStarted(report) };
  });
  return {
    ended,
    hasRun: () => hasStarted(report),
    stop() {
      // By now the supervisor may be another command's.
      if (isOver) return;
      stopped = true;
      stop();
    },
  };
}

/** `words` are the shell's own arguments, and `pipes` says which of its descriptors lead to the engine. */
export async function startSupervisor(
  words: string[],
  pipes: boolean[],
  { cwd, env, namespaced }: Omit<Plan, 'argv'>,
): Promise<ChildProcess> {
  const stdio = pipes.map((wanted) => (wanted ? 'pipe' : 'ignore'));
  const child = spawn('/bin/sh', words, {
    cwd,
    env,
    stdio: namespaced ? withoutInherited(stdio) : stdio,
    detached: true,
  });
  if (child.pid === undefined) await once(child, 'spawn');
  // A command is free not to read what it is given.
  for (const stream of child.stdio) stream?.on('error', () => {});
  return child.on('exit', () => signalGroup(child, 'SIGKILL'));
}

export function pathOfCat(): string {
  return isExecutable('/bin/cat') ? '/bin/cat' : (systemProgram('cat', process.env) ?? 'cat');
}

export const closingOf = (child: ChildProcess): Promise<unknown> =>
  new Promise((resolve) => child.on('close', resolve));

/** Starts a command under a supervisor of its own. */
export async function supervise(plan: Plan, streams: Streams): Promise<Started> {
  const { argv, inputs = [], namespaced } = plan;
  const pipes = [streams.stdin, true, streams.separate, true, ...inputs.map(() => true)];
  const mark = `${process.pid}-${process.hrtime.bigint()}-end`;
  const child = await startSupervisor(
    ['-c', scriptFor({ ...streams, namespaced }), mark, pathOfCat(), ...argv],
    pipes,
    plan,
  );
  for (const [index, input] of inputs.entries()) (child.stdio[FIRST_INPUT + index] as Duplex).end(input).resume();
  const { stdin, stdout, stderr } = child;
  if (streams.input !== undefined) stdin?.end(streams.input);
  const { ended, stop } = follow(child, closingOf(child), namespaced, () => stdin?.destroy());
  return { stdin, stdout, stderr, ended, stop };
}
