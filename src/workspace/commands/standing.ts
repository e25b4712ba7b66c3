import type { ChildProcess } from 'node:child_process';
import type { Socket } from 'node:net';
import { type Closable, keepIdle, takeIdle } from './idle.ts';
import { MarkedOutput, newMark } from './marked-output.ts';
import { OPENING, turn } from './standing-script.ts';
import {
  closingOf,
  follow,
  lifelineOf,
  pathOfCat,
  type Plan,
  type Started,
  type Streams,
  startSupervisor,
} from './supervisor.ts';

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

/** Not where its here-documents turn out to be files, as in bash before 5.1. */
let isShellAble = true;

async function startStanding(plan: Plan): Promise<Standing> {
  const child = await startSupervisor(['-s', pathOfCat()], [true, true, true, true], plan);
  child.stdin?.write(OPENING);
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
  const size = [...argv, ...inputs, input ?? ''].reduce((sum, each) => sum + Buffer.byteLength(each), 0);
  if (!namespaced || !isShellAble || size > MOST_BYTES) return undefined;
  const standing = takeIdle<Standing>(run, 'supervisor') ?? (await startStanding(plan));
  const { child, outputs } = standing;
  const mark = newMark();
  child.stdin?.write(turn({ argv, inputs, stdin: input, separate, mark }));
  setWaitedFor(standing, 'ref');
  const parts = outputs.slice(0, separate ? 2 : 1).map((output) => output.upTo(mark));
  const notes = Promise.all(parts.map(({ note }) => note));
  const { ended, stop, hasRun } = follow(child, notes, true);
  const release = async (ending: Awaited<typeof ended>): typeof ended => {
    const isAlive = !(await notes).includes(undefined);
    if (!isAlive && !ending.started) isShellAble = false;
    // After a command that did not run, the gate may still be open.
    if (isAlive && hasRun() && lifelineOf(child).writable) {
      setWaitedFor(standing, 'unref');
      keepIdle(run, 'supervisor', standing, IDLE_MS);
    } else standing.close();
    return ending;
  };
  return {
    begin() {
      lifelineOf(child).write('\n');
      const [stdout = null, stderr = null] = parts.map(({ stream }) => stream);
      return { stdin: null, stdout, stderr, ended: ended.then(release), stop };
    },
    close() {
      for (const { stream } of parts) stream.resume();
      stop();
    },
    closed: ended,
  };
}
