import type { Command, CommandResult } from '../../engine/ports.ts';
import type { Failure } from '../../program/errors.ts';
import type { Capture } from '../../workspace/transfer/transfer.ts';

// What a run asks of the worker that holds a seat, as plain JSON.

export interface ModelErrand {
  kind: 'model';
  model: string;
  request: object;
}

export interface CommandErrand {
  kind: 'command';
  command: Command;
  separate?: boolean;
  /** The parcel to run it in. For a writer, its `files` are those of the writer's worktree. */
  place: number;
  capture: Capture;
  /** Names that worktree. */
  writer?: string;
  /** The path of `run.dir` where the command was put together. */
  runDir: string;
}

export type Errand = ModelErrand | CommandErrand;

export interface Ran {
  result: CommandResult;
  /** Where it changed something. The bundle is in base64. */
  changes?: { capture: Capture; bundle: string };
}

export type Reply<T> = { value: T } | { failure: Failure };
