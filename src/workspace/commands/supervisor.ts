import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Duplex, Readable, Writable } from 'node:stream';
import { shellWord } from '../../program/shell-word.ts';
import { isExecutable, systemProgram } from '../programs.ts';
import { withoutInherited } from './descriptors.ts';
import type { Closable } from './idle.ts';
import { hasStarted, namespaceGone } from './namespace.ts';
import { type Shape, scriptFor, WORDS } from './supervisor-script.ts';

/** A process to start, with any sandbox already wrapped around it. */
export interface Plan extends Pick<Shape, 'namespaced'> {
  argv: string[];
  env: Record<string, string>;
  cwd: string;
  /** What it reads from the descriptors 4 and 5. */
  inputs?: Buffer[];
}

export type Streams = Omit<Shape, 'namespaced'>;

export interface Started<More = unknown> {
  stdin: Writable | null;
  stdout: Readable | null;
  stderr: Readable | null;
  /** Settles once the whole tree is gone. Without `started`, the output is the sandbox's reason. */
  ended: Promise<{ exit: number; started: boolean } & More>;
  stop: () => void;
}

export interface Supervisor extends Closable {
  /** `plan` is the one that it was opened for or, if namespaced, any with as many inputs. */
  start(plan: Plan): Started;
}

const FIRST_INPUT = 4;
const KILLED = 137;
const GRACE_MS = 1000;

function signalGroup({ pid }: ChildProcess, signal: NodeJS.Signals): void {
  try {
    if (pid) process.kill(-pid, signal);
  } catch {
    // Nothing of it is left.
  }
}

function follow(child: ChildProcess, namespaced = false): Started {
  const lifeline = child.stdio[3] as Duplex;
  // A command is free not to read what it is given.
  for (const stream of child.stdio) stream?.on('error', () => {});
  let report = '';
  let closed = false;
  let stopped = false;
  let timer: NodeJS.Timeout | undefined;
  const later = (action: () => void): void => {
    clearTimeout(timer);
    if (!closed) timer = setTimeout(action, GRACE_MS);
  };
  const stop = (): void => {
    lifeline.end();
    later(() => {
      signalGroup(child, 'SIGKILL');
      for (const stream of child.stdio) stream?.destroy();
    });
  };
  const exitOf = (): string | undefined => /^exit (\d+)\n/m.exec(report)?.[1];
  lifeline.on('data', (chunk: Buffer) => {
    report += chunk.toString();
    if (exitOf() === undefined) return;
    // What it left in the background would keep the output open. The relays ignore this signal, and drain.
    child.stdin?.destroy();
    if (!namespaced) signalGroup(child, 'SIGTERM');
    later(stop);
  });
  child.on('exit', () => signalGroup(child, 'SIGKILL'));
  const ended = new Promise((resolve) => child.on('close', resolve)).then(async () => {
    closed = true;
    clearTimeout(timer);
    await namespaceGone(report);
    const exit = Number(exitOf() ?? KILLED);
    return { exit, started: !namespaced || stopped || exit > 128 || hasStarted(report) };
  });
  return {
    stdin: child.stdin,
    stdout: child.stdout,
    stderr: child.stderr,
    ended,
    stop() {
      stopped = true;
      stop();
    },
  };
}

/** A namespaced command begins only with `start`, and any other at once. */
export async function openSupervisor(
  { argv, env, cwd, inputs = [], namespaced }: Plan,
  streams: Streams,
): Promise<Supervisor> {
  const cat = isExecutable('/bin/cat') ? '/bin/cat' : (systemProgram('cat', process.env) ?? 'cat');
  const mark = `${process.pid}-${process.hrtime.bigint()}-end`;
  const pipes = [streams.stdin, true, streams.separate, true, ...inputs.map(() => true)];
  if (namespaced) pipes[WORDS] = true;
  const stdio = Array.from(pipes, (wanted) => (wanted ? 'pipe' : 'ignore'));
  const child = spawn(
    '/bin/sh',
    ['-c', scriptFor({ ...streams, namespaced }), mark, cat, ...(namespaced ? [] : argv)],
    {
      cwd,
      env,
      stdio: namespaced ? withoutInherited(stdio) : stdio,
      detached: true,
    },
  );
  if (child.pid === undefined) await once(child, 'spawn');
  const started = follow(child, namespaced);
  const send = (descriptor: number, data?: Buffer | string): void =>
    void (child.stdio[descriptor] as Duplex | undefined)?.end(data).resume();
  return {
    start(plan) {
      for (const [index, input] of (plan.inputs ?? []).entries()) send(FIRST_INPUT + index, input);
      // The braces make a list that was cut short a syntax error, and not another command.
      send(WORDS, `{ set -- ${plan.argv.map(shellWord).join(' ')}; }`);
      return started;
    },
    close: () => send(WORDS),
    closed: started.ended,
  };
}

export async function supervise(plan: Plan, streams: Streams): Promise<Started> {
  return (await openSupervisor(plan, streams)).start(plan);
}
