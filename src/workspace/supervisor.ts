import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Duplex, Readable, Writable } from 'node:stream';
import { withoutInherited } from './descriptors.ts';
import { hasStarted, namespaceGone } from './namespace.ts';
import { isExecutable, systemProgram } from './programs.ts';

/** A process to start, with any sandbox already wrapped around it. */
export interface Plan {
  argv: string[];
  env: Record<string, string>;
  /** What it reads from the descriptors 4 and 5. */
  inputs?: Buffer[];
  /** It has a process namespace, which ends with it, and reports on descriptor 3. */
  namespaced?: boolean;
}

export interface Streams {
  stdin: boolean;
  separate: boolean;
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

/** Without a namespace, a process that has left the group is known by a variable that it inherited. */
const END_STRAYS = `PATH=/usr/bin:/bin:$PATH
  if [ -d /proc/self ]; then strays=$(grep -l "HEDDLE_TREE=$0" /proc/[0-9]*/environ | cut -d/ -f3)
  else strays=$(ps -AEww -o pid= -o command= | grep "HEDDLE_TREE=$0" | awk '{print $1}'); fi
  kill -9 $strays`;

/**
 * A small shell stands between the engine and the command, which it gets as arguments and never as text. It ends the
 * whole tree when descriptor 3 closes, as it does however the engine dies. And it gives the command real pipes: Node
 * has only sockets, on which `> /dev/stderr` fails, and cannot give one of them to both stdout and stderr.
 */
function scriptFor({ namespaced }: Plan, { stdin, separate }: Streams): string {
  const relay = `(trap '' TERM INT; exec "$relay" 3>&-)`;
  const prepare = namespaced ? '' : 'export HEDDLE_TREE="$0"; exec 3>&-;';
  const command = `{ (trap - TERM INT; ${prepare} exec "$@" 2>&${separate ? 7 : 1} 6>&- 7>&-); echo "exit $?" >&3; }`;
  const output = separate ? `{ ${command} 7>&1 >&8 8>&- | ${relay} >&6; } 8>&1` : command;
  return `relay=$1; shift; exec 6>&2 2>/dev/null; trap '' TERM INT
    { trap '' TERM; read -r line <&3; ${namespaced ? '' : END_STRAYS}
      kill -9 0; } >/dev/null 6>&- &
    ${stdin ? '"$relay" 3>&- 6>&- |' : ''} ${output} | ${relay}
    kill -9 $!; wait`;
}

function signalGroup({ pid }: ChildProcess, signal: NodeJS.Signals): void {
  try {
    if (pid) process.kill(-pid, signal);
  } catch {
    // Nothing of it is left.
  }
}

export async function supervise(plan: Plan, cwd: string, streams: Streams): Promise<Started> {
  const { argv, env, inputs = [], namespaced } = plan;
  const cat = isExecutable('/bin/cat') ? '/bin/cat' : (systemProgram('cat', process.env) ?? 'cat');
  const mark = `${process.pid}-${process.hrtime.bigint()}-end`;
  const pipes = [streams.stdin, true, streams.separate, true, ...inputs.map(() => true)];
  const stdio = pipes.map((wanted) => (wanted ? 'pipe' : 'ignore'));
  const child = spawn('/bin/sh', ['-c', scriptFor(plan, streams), mark, cat, ...argv], {
    cwd,
    env,
    stdio: namespaced ? withoutInherited(stdio) : stdio,
    detached: true,
  });
  if (child.pid === undefined) await once(child, 'spawn');
  const [lifeline, ...sinks] = child.stdio.slice(3, stdio.length) as Duplex[];
  // A command is free not to read what it is given.
  for (const stream of child.stdio) stream?.on('error', () => {});
  for (const [index, sink] of sinks.entries()) sink.end(inputs[index]).resume();

  let report = '';
  let closed = false;
  let stopped = false;
  let timer: NodeJS.Timeout | undefined;
  const later = (action: () => void): void => {
    clearTimeout(timer);
    if (!closed) timer = setTimeout(action, GRACE_MS);
  };
  const stop = (): void => {
    lifeline?.end();
    later(() => {
      signalGroup(child, 'SIGKILL');
      for (const stream of child.stdio) stream?.destroy();
    });
  };
  const exitOf = (): string | undefined => /^exit (\d+)\n/m.exec(report)?.[1];
  lifeline?.on('data', (chunk: Buffer) => {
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
