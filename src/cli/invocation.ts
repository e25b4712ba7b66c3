import { HeddleError } from '../program/errors.ts';
import type { Project } from '../project/api.ts';

export interface Flag {
  /** What to call its value in the help. A flag without one is a switch. */
  value?: string;
  help: string;
  short?: string;
  repeats?: boolean;
}

export type Flags = Record<string, Flag>;

export interface Invocation {
  /** As the user typed it: `heddle run`, or `wf`. */
  name: string;
  /** All that follows the name. */
  argv: string[];
  words: string[];
  flags: Map<string, string[]>;
  json: boolean;
  /** Opened on first use, and closed when the command ends. */
  project(): Promise<Project>;
}

/** Gives the exit code, or nothing for 0. */
export type Handler = (invocation: Invocation) => Promise<number | void>;

export interface Command {
  /** Its words: `[OPTIONAL]` and `[MANY…]` may be left out. */
  usage: string;
  help: string;
  flags?: Flags;
  load(): Promise<Handler>;
}

export const EXIT = { ok: 0, failed: 1, refused: 2, held: 3, interrupted: 130 } as const;

export function misuse(message: string): HeddleError {
  return new HeddleError('RUN-011', message);
}

export function flag({ flags }: Pick<Invocation, 'flags'>, name: string): string | undefined {
  return flags.get(name)?.at(-1);
}

export function isOn(invocation: Pick<Invocation, 'flags'>, name: string): boolean {
  return flag(invocation, name) === 'true';
}

/** A word that the command's usage requires, and that the parser has therefore seen. */
export function word({ words }: Invocation, at: number): string {
  return words[at] ?? '';
}
