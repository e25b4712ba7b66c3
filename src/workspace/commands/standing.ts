import type { ChildProcess } from 'node:child_process';
import type { Socket } from 'node:net';
import { type Closable, keepIdle, takeIdle } from './idle.ts';
import { MarkedOutput, newMark } from './marked-output.ts';
import { closingOf, follow, lifelineOf, type Plan, type Started, startSupervisor } from './supervisor.ts';
import { opening, turn } from './supervisor-script.ts';

// Starting a process holds Node up for milliseconds, and a shell for far less. So a supervisor stays, outside any sandbox,
// and starts one command after another. Each gets a new sandbox and new pipes, which are made only when it is known.

interface Standing extends Closable {
  child: ChildProcess;
  outputs: MarkedOutput[];
}

/** Longer than a model thinks between two commands. */
const IDLE_MS = 10 * 60_000;
/** A shell may read its script a byte at a time. */
const MOST_BYTES = 32_000;

export function mayTakeTurn({ namespaced, argv, inputs = [] }: Plan, stdin = ''): boolean {
  return namespaced === true && [...argv, ...inputs, stdin].reduce((sum, { length }) => sum + length, 0) <= MOST_BYTES;
}

async function startStanding(plan: Plan): Promise<Standing> {
  const child = await startSupervisor(['-s'], [true, true, true, true], plan);
  child.stdin?.write(opening(true));
  const outputs = [child.stdout, child.stderr].map((stream) => new MarkedOutput(stream as Socket, 0));
  return { child, outputs, close: () => void lifelineOf(child).end(), closed: closingOf(child) };
}

/** One that is idle does not keep Node from ending. */
function setWaitedFor({ child }: Standing, how: 'ref' | 'unref'): void {
  for (const handle of [child, ...(child.stdio as (Socket | null)[])]) handle?.[how]();
}

/** Every namespaced plan has the same folder and variables outside its sandbox, so any supervisor of the run will do. */
export async function superviseInTurn(run: string, plan: Plan, separate: boolean, input?: string): Promise<Started> {
  const standing = takeIdle<Standing>(run, 'supervisor') ?? (await startStanding(plan));
  const { child, outputs } = standing;
  setWaitedFor(standing, 'ref');
  const mark = newMark();
  const stdin = input === undefined ? undefined : Buffer.from(input);
  child.stdin?.write(turn({ argv: plan.argv, inputs: plan.inputs ?? [], stdin, separate, mark }));
  const parts = outputs.slice(0, separate ? 2 : 1).map((output) => output.upTo(mark));
  const notes = Promise.all(parts.map(({ note }) => note));
  const command = follow(child, notes, true);
  const ended = command.ended.then(async (ending) => {
    if (!(await notes).includes(undefined) && lifelineOf(child).writable) {
      setWaitedFor(standing, 'unref');
      keepIdle(run, 'supervisor', standing, IDLE_MS);
    }
    return ending;
  });
  return { stdin: null, stdout: parts[0]?.stream ?? null, stderr: parts[1]?.stream ?? null, ended, stop: command.stop };
}
