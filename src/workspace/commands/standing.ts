import type { ChildProcess } from 'node:child_process';
import type { Socket } from 'node:net';
import { type Closable, keepIdle, takeIdle } from './idle.ts';
import { MarkedOutput, newMark } from './marked-output.ts';
import { closingOf, follow, lifelineOf, type Plan, type Started, type Streams, startSupervisor } from './supervisor.ts';
import { GATE, opening, turn } from './supervisor-script.ts';

// Starting a process holds Node up for milliseconds, and a shell for far less. So a supervisor stays, outside any sandbox,
// and starts one command after another. Each gets a new sandbox and new pipes, which are made only when it is known.

interface Standing extends Closable {
  child: ChildProcess;
  outputs: MarkedOutput[];
}

/** A command that waits in its sandbox. */
interface Held extends Closable {
  begin(): Started;
}

/** Longer than a model thinks between two commands. */
const IDLE_MS = 10 * 60_000;
/** A shell may read its script a byte at a time. */
const MOST_BYTES = 32_000;

async function startStanding(plan: Plan): Promise<Standing> {
  const pipes = [true, true, true, true];
  pipes[GATE] = true;
  const child = await startSupervisor(['-s'], pipes, plan);
  child.stdin?.write(opening(true));
  const outputs = [child.stdout, child.stderr].map((stream) => new MarkedOutput(stream as Socket, 0));
  return { child, outputs, close: () => void lifelineOf(child).end(), closed: closingOf(child) };
}

/** One that is idle does not keep Node from ending. */
function setWaitedFor({ child }: Standing, how: 'ref' | 'unref'): void {
  for (const handle of [child, ...(child.stdio as (Socket | null)[])]) handle?.[how]();
}

/**
 * Has the plan's sandbox made, unless it has none or is too large for a turn. Outside of their sandboxes all such plans have
 * the same folder and variables, so any supervisor of the run will do.
 */
export async function holdInTurn(run: string, plan: Plan, { separate, input }: Streams): Promise<Held | undefined> {
  const { argv, inputs = [], namespaced } = plan;
  const size = [...argv, ...inputs, input ?? ''].reduce((sum, { length }) => sum + length, 0);
  if (!namespaced || size > MOST_BYTES) return undefined;
  const standing = takeIdle<Standing>(run, 'supervisor') ?? (await startStanding(plan));
  const { child, outputs } = standing;
  const mark = newMark();
  child.stdin?.write(turn({ argv, inputs, stdin: input, separate, mark }));
  setWaitedFor(standing, 'ref');
  const parts = outputs.slice(0, separate ? 2 : 1).map((output) => output.upTo(mark));
  const notes = Promise.all(parts.map(({ note }) => note));
  const { ended, stop } = follow(child, notes, true);
  const keep = async (): Promise<void> => {
    if ((await notes).includes(undefined) || !lifelineOf(child).writable) return;
    setWaitedFor(standing, 'unref');
    keepIdle(run, 'supervisor', standing, IDLE_MS);
  };
  return {
    begin() {
      (child.stdio.at(GATE) as Socket).write('\n');
      const [stdout = null, stderr = null] = parts.map(({ stream }) => stream);
      return { stdin: null, stdout, stderr, ended: ended.finally(keep), stop };
    },
    close() {
      for (const { stream } of parts) stream.resume();
      stop();
    },
    closed: ended,
  };
}
