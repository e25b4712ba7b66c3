import { type ChildProcess, spawn } from 'node:child_process';
import type { Leg } from './drive.ts';
import { complain, type Trouble, troubleOf } from './failure.ts';
import { interruptible } from './interrupt.ts';
import { EXIT, type Invocation } from './invocation.ts';
import { present } from './output.ts';
import { outcomeLines } from './views/outcome.ts';

/** Set for the child, which is given the same command line. */
const IN_BACKGROUND = 'HEDDLE_DETACHED';

type Word = { run: string } | { trouble: Trouble };

export function isInBackground(): boolean {
  return Boolean(process.env[IN_BACKGROUND]) && process.send !== undefined;
}

/** With a callback, a parent that has gone is no error. */
export function tellParent(message: object): void {
  process.send?.(message, undefined, undefined, () => {});
}

/** The child's part. The first thing that it tells its parent is the run, or why there is none. */
export async function work(leg: Leg): Promise<void> {
  delete process.env[IN_BACKGROUND];
  let hasTold = false;
  const tellOnce = (word: Word): void => {
    if (!hasTold) tellParent(word);
    hasTold = true;
  };
  try {
    const { run } = await leg({
      signal: interruptible().signal,
      detached: true,
      onEvent: (_, id) => tellOnce({ run: id }),
      onWaiting: (id) => tellOnce({ run: id }),
    });
    tellOnce({ run });
  } catch (error) {
    tellOnce({ trouble: troubleOf(error) });
  }
}

export function launch(): ChildProcess {
  return spawn(process.execPath, [...process.execArgv, ...process.argv.slice(1)], {
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    env: { ...process.env, [IN_BACKGROUND]: '1' },
  });
}

/** After its first word, a child no longer keeps this process alive. */
export function firstWordOf(child: ChildProcess): Promise<Word> {
  return new Promise<Word>((resolve, reject) => {
    const message = 'The background process ended before the run started. Try it without --detach.';
    child.once('message', (word) => resolve(word as Word));
    child.once('disconnect', () => setImmediate(resolve, { trouble: { code: 'INTERNAL', message } }));
    child.once('error', reject);
  }).finally(() => {
    child.unref();
    child.channel?.unref();
  });
}

/** Hands the leg to a child, and returns once that has the run on disk or has been refused. */
export async function detach(invocation: Invocation, leg: Leg): Promise<number> {
  if (isInBackground()) {
    await work(leg);
    return EXIT.ok;
  }
  const word = await firstWordOf(launch());
  if ('trouble' in word) {
    complain(invocation, word.trouble);
    return EXIT.refused;
  }
  const summary = await (await invocation.project()).summary(word.run);
  present(invocation, summary, () => outcomeLines(summary));
  return EXIT.ok;
}
