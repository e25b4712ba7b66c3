import { setTimeout as sleep } from 'node:timers/promises';
import { isCancel, select, text } from '@clack/prompts';
import { messageOf } from '../../program/errors.ts';
import { printable } from '../style.ts';

/** Thrown where a person presses Ctrl-C or Escape at a prompt. */
export class Interruption extends Error {}

const TYPE_AHEAD_MS = 30;
const common = { output: process.stderr };

/** An Enter that was pressed while the run was working must not approve what comes next. */
async function dropTypeAhead(): Promise<void> {
  const drop = (): void => {};
  process.stdin.setRawMode(true).on('data', drop).resume();
  await sleep(TYPE_AHEAD_MS);
  process.stdin.off('data', drop).pause().setRawMode(false);
}

function answered<T>(reply: T | symbol): T {
  if (isCancel(reply)) throw new Interruption();
  return reply as T;
}

export interface Choice<T> {
  label: string;
  hint?: string;
  value: T;
}

export async function choose<T>(message: string, choices: Choice<T>[]): Promise<T> {
  await dropTypeAhead();
  const options = choices.map(({ label, hint }, value) => ({ value, label: printable(label), hint }));
  const at = answered<number>(await select({ ...common, message: printable(message), options }));
  return (choices[at] as Choice<T>).value;
}

/** Asks until `read` takes the text without throwing. */
export async function enter<T>(message: string, read: (typed: string) => T): Promise<T> {
  await dropTypeAhead();
  const validate = (typed = ''): string | undefined => {
    try {
      if (!typed.trim()) return 'Type something, or press Escape to leave it for later.';
      return void read(typed);
    } catch (error) {
      return printable(messageOf(error));
    }
  };
  return read(answered<string>(await text({ ...common, message: printable(message), validate })));
}
