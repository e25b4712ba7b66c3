import { spawn } from 'node:child_process';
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

export async function work(leg: Leg): Promise<void> {
  delete process.env[IN_BACKGROUND];
  let told = false;
  const tellParent = (word: Word): void => {
    if (!told) process.send?.(word, undefined, undefined, () => process.connected && process.disconnect());
    told = true;
  };
  try {
    const { run } = await leg({
      signal: interruptible().signal,
      detached: true,
      onEvent: (_, id) => tellParent({ run: id }),
      onWaiting: (id) => tellParent({ run: id }),
    });
    tellParent({ run });
  } catch (error) {
    tellParent({ trouble: troubleOf(error) });
  }
}

/** `order` is sent to the child, where its command line does not say what to do. */
export function launch(order?: object): Promise<Word> {
  const child = spawn(process.execPath, [...process.execArgv, ...process.argv.slice(1)], {
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    env: { ...process.env, [IN_BACKGROUND]: '1' },
  });
  child.unref();
  if (order) child.send(order, () => {});
  return new Promise((resolve, reject) => {
    const message = 'The background process ended before the run started. Try it without --detach.';
    child.once('message', (word) => resolve(word as Word));
    child.once('disconnect', () => setImmediate(resolve, { trouble: { code: 'INTERNAL', message } }));
    child.once('error', reject);
  });
}

/** Hands the leg to a child, and returns once that has the run on disk or has been refused. */
export async function detach(invocation: Invocation, leg: Leg): Promise<number> {
  if (isInBackground()) {
    await work(leg);
    return EXIT.ok;
  }
  const word = await launch();
  if ('trouble' in word) {
    complain(invocation, word.trouble);
    return EXIT.refused;
  }
  const summary = await (await invocation.project()).summary(word.run);
  present(invocation, summary, () => outcomeLines(summary));
  return EXIT.ok;
}
