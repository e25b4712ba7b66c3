import type { Answers } from '../program/answers.ts';
import type { Budget, Usage } from '../program/budget.ts';
import type { Failure } from '../program/errors.ts';
import type { StepKind } from '../program/program.ts';
import type { Tier } from '../program/settings.ts';
import type { Json, JsonObject, Schema } from '../schema/json.ts';

export const JOURNAL_FORMAT = 1;

export type RunStatus = 'running' | 'held' | 'interrupted' | 'succeeded' | 'failed' | 'cancelled';

export interface Report {
  address: string;
  step: string;
  text: string;
}

export interface StepValue {
  value: Json;
  /** The sections of an `output`. */
  fields?: Record<string, string>;
  /** For the step that continues it. */
  conversation?: Json;
}

/** Where `--step` enters a frame, and what `--reuse` puts in it. */
export interface Entry {
  step: string;
  values: Record<string, StepValue>;
  reports: Report[];
  inner?: Entry;
}

/** All that a run is pinned to, beside its program. */
export interface RunStart {
  format: typeof JOURNAL_FORMAT;
  run: string;
  workflow: string;
  /** The workflow as it was asked for, relative to the project root if it is a file. */
  target: string;
  project: string;
  workspace: string;
  /** The branch of a run that has its own worktree. */
  branch?: string;
  planId: string;
  task: string;
  inputs: JsonObject;
  /** The inputs that the caller gave. The others are defaults, which a fork takes from today's file. */
  given: string[];
  /** The keys that the caller set, over those of the config and the workflow. */
  budget: Budget;
  /** `--model`, which replaces every other choice. */
  model?: string;
  /** The model that was found for a config that names none. */
  foundModel?: string;
  answers?: Answers;
  entry?: Entry;
  /** A model or an MCP client gave the inputs, so a command among them counts as chosen by one. */
  byModel?: boolean;
  /** The execution context, in which one implementation of a workflow is in flight at a time. */
  context: string;
  fork?: { run: string; from?: string };
  /** The digest of what every agent's turn depends on, beside its step: answers, model, repository instructions. */
  setting: string;
  /** The workflows that have several implementations. */
  implemented: string[];
  /** Variables that some `secrets` in the project names. */
  secrets: string[];
  /** The git tree that gates show their diff against. */
  tree?: string;
  /** What a person should know of this run, such as that it has no sandbox. */
  notices: string[];
}

/** What a writer has made of the workspace, as two git trees. It is not merged yet. */
export interface Draft {
  base: string;
  tree: string;
}

export interface StepOutcome extends Partial<StepValue> {
  status: 'succeeded' | 'failed' | 'skipped';
  result: string;
  report?: string;
  error?: Failure;
  /** The failure is a command's exit or timeout, which is information and not a break. */
  exited?: boolean;
  /** What the step asked for, or fell short of, in place of going on. */
  request?: 'loop' | 'redo' | 'needs_input' | 'no_route' | 'truncated' | 'terminate' | 'end' | 'refused';
  /** With `redo`, the feedback of the person who rejected its merge. */
  reason?: string;
  /** For its next visit to go on from. */
  draft?: Draft;
  /** It had a worktree, and all that it wrote there is in the workspace. */
  merged?: boolean;
  /** The tier that an agent chose for the next one. */
  complexity?: Tier;
  pin?: boolean;
  /** The feedback that no agent has seen yet, where the step changed that. */
  feedback?: string[];
  /** The digest of the step's definition and whole context, for forks. */
  fingerprint?: string;
  usedWorkspace?: boolean;
  reused?: boolean;
}

export type FrameOutcome =
  | { status: 'succeeded'; result: string; outputs: JsonObject; feedback: string[] }
  | { status: 'failed'; error: Failure };

/** The first three take a decision, and `resume` releases the rest. */
export type HoldKind =
  | 'human_gate'
  | 'ask'
  | 'merge'
  | 'max_visits'
  | 'max_calls'
  | 'needs_input'
  | 'no_route'
  | 'truncated'
  | 'quota'
  | 'interrupted'
  | 'budget';

/** What a person sees at a hold. */
export interface Shown {
  message: string;
  report?: string;
  diff?: string;
  /** The type of the answer to a question. */
  schema?: Schema;
}

export interface Hold {
  address: string;
  key: string;
  kind: HoldKind;
  /** `human_gate:plan`, or `budget`. */
  reason: string;
  shown: Shown;
  approvers?: string[];
}

export interface Decision {
  kind: 'approve' | 'reject' | 'answer' | 'resume';
  by: string;
  feedback?: string;
  value?: Json;
}

export type EffectKind =
  /** The value is a `Context`. */
  | 'context'
  | 'model'
  /** The value is a `ToolCall`. */
  | 'tool'
  | 'command'
  /** Anything else that a replay must not decide again. */
  | 'fact';

/** An agent's context as it was sent. The parts stand apart, so that a repeated one is stored once. */
export interface Context {
  system: string[];
  user: string[];
  tier: Tier;
}

export interface ToolCall {
  tool: string;
  args: Json;
  ok: boolean;
  code?: Failure['code'];
  /** The result, or the error's message. */
  output: Json;
  details?: Failure['details'];
}

/** What a parent records of a child frame. */
export interface Receipt {
  frame: string;
  workflow: string;
  semantic_hash: string;
  plan_id: string;
  trace_id: string;
  chain_head: string;
  outcome: 'succeeded' | 'failed' | 'cancelled';
  /** The Merkle root of its own children's receipts. */
  children: string;
}

export type EventBody =
  | { type: 'run.started'; start: RunStart }
  /** A process took the run up. With `retry`, what had failed is open again. `notices` are added to the run's. */
  | { type: 'run.resumed'; retry: boolean; notices?: string[] }
  /** The config's `setup` commands have run in the run's worktree. */
  | { type: 'run.prepared' }
  | { type: 'run.granted'; budget: Budget; by: string }
  | {
      type: 'run.stopped';
      status: Exclude<RunStatus, 'running'>;
      outputs?: JsonObject;
      error?: Failure;
      /** Why it was cancelled. */
      reason?: string;
      tree?: string;
      /** It was parked, and can go on at this time with no person's help. */
      wake?: number;
    }
  | {
      type: 'frame.started';
      /** The step that called it. The root has none. */
      parent?: string;
      workflow: string;
      hash: string;
      planId: string;
      inputs: JsonObject;
      first: string;
      feedback: string[];
      entry?: Entry;
    }
  | { type: 'frame.finished'; outcome: FrameOutcome }
  /** In the parent's chain. */
  | { type: 'frame.returned'; receipt: Receipt }
  /** `parent` is the fan-out that an item or a branch belongs to. */
  | {
      type: 'step.started';
      address: string;
      name: string;
      kind: StepKind;
      parent?: string;
      /** Beneath a script: the address, with the content of each call in place of its name and number. */
      identity?: string;
      /** The phase of its script that it belongs to. */
      phase?: string;
    }
  /** A script has called `phase` or `log`. */
  | { type: 'step.logged'; address: string; kind: 'phase' | 'log'; text: string }
  | { type: 'step.retried'; address: string; error: Failure }
  /** With `ofRun`, the run's summary has it too. */
  | { type: 'step.warned'; address: string; message: string; ofRun?: boolean }
  /** `address` is empty for whichever agent calls its model next. */
  | { type: 'step.steered'; address: string; text: string; by: string }
  /** An agent has been given the words of these `step.steered` events. */
  | { type: 'step.heard'; address: string; key: string; seqs: number[] }
  | { type: 'step.finished'; address: string; outcome: StepOutcome }
  /** The frame leaves its step for `next`, with the result as a gate left it. */
  | {
      type: 'step.routed';
      address: string;
      next: string | null;
      result: string;
      feedback: string[];
      rejections?: number;
    }
  | {
      type: 'effect.started';
      address: string;
      key: string;
      kind: EffectKind;
      /** For progress: a model's name, or a tool and its main argument. */
      label?: string;
      once?: boolean;
      digest?: string;
      reserved?: Partial<Usage>;
    }
  | {
      type: 'effect.finished';
      address: string;
      key: string;
      kind: EffectKind;
      value?: unknown;
      error?: Failure;
      usage?: Partial<Usage>;
      /** Its worker went silent, so it was cut short, and has no outcome. */
      lost?: boolean;
    }
  | { type: 'hold.opened'; hold: Hold }
  /** `digest` is that of what the hold showed. */
  | { type: 'hold.released'; address: string; key: string; decision: Decision; digest: string }
  /** A time limit starts or stops counting. `address` is the step that it belongs to, and empty for the run. */
  | { type: 'clock.set'; address: string; clock: string; ticking: boolean };

/** `frame` is the address of the call that the event happened in, and empty for the root. `at` is in epoch ms. */
export type RunEvent = EventBody & { seq: number; at: number; frame: string };

/** An event and its link in its frame's chain: the SHA-256 of the link before it and the event's JSON. */
export interface JournalEntry {
  event: RunEvent;
  hash: string;
}
