import type { Limits } from '../../program/settings.ts';
import type { Json } from '../../schema/json.ts';

/** What a script asks of the engine. `id` counts its calls from 0. A script can put anything in the `Json` fields. */
export type Message =
  | { type: 'agent'; id: number; prompt: Json; options: Json; phase: Json }
  | { type: 'workflow'; id: number; name: Json; args: Json; phase: Json }
  | { type: 'phase' | 'log' | 'warning'; text: string };

export type Call = Extract<Message, { id: number }>;

/** The value of a call, or what it throws. */
export type Settlement = { id: number } & ({ value: Json } | { error: { message: string; code?: string } });

/** Output tokens. A `null` total has no limit. */
export type Allowance = { total: number | null; spent: number };

export interface Launch {
  /** The body of an async function, on the lines that it has in `file`. */
  body: string;
  file: string;
  args: Json;
  limits: Limits;
}

/** What a script did before it could get no further. `failure` is a throw or a limit, with its place. */
export interface Slice {
  messages: Message[];
  ending?: { value: Json } | { failure: string };
}

/** One script at work. Given the same settlements in the same order, it does the same again. */
export interface Machine {
  /** The first call starts the script. It never rejects. */
  advance(settlements: Settlement[], allowance: Allowance): Promise<Slice>;
  /** Frees it at once, whatever it is doing. If it is advanced again, it first does over what it had done. */
  stop(): void;
}

/** What all that runs beneath a script inherits from it. */
export interface Beneath {
  /** Only an agent with a worktree of its own may write. */
  isolated: boolean;
  /** What an address would be if calls were named by their content, and not numbered. */
  identify(address: string): string;
}
