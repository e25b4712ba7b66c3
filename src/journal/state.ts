import type { Budget, Usage } from '../program/budget.ts';
import type { Failure } from '../program/errors.ts';
import type { StepKind } from '../program/program.ts';
import type { Tier } from '../program/settings.ts';
import type { JsonObject } from '../schema/json.ts';
import type { Frontier } from './chain.ts';
import type {
  Decision,
  Draft,
  EffectKind,
  Entry,
  FrameOutcome,
  Hold,
  Report,
  RunStart,
  RunStatus,
  StepOutcome,
  StepValue,
} from './events.ts';

/** A snapshot of another format is ignored, and the events are read from the start. */
export const STATE_FORMAT = 1;

export interface EffectState {
  kind: EffectKind;
  /** More than none, with no outcome, means that it was cut short. */
  starts: number;
  digest?: string;
  reserved?: Partial<Usage>;
  outcome?: { value?: unknown; error?: Failure };
}

export interface Clock {
  elapsedMs: number;
  tickingSince?: number;
}

export interface StepState {
  address: string;
  frame: string;
  name: string;
  kind: StepKind;
  identity?: string;
  phase?: string;
  /** How many phases and lines its script has logged in this attempt. */
  logged?: number;
  /** The step that it runs inside: a fan-out, an agent, or the call of its frame. */
  above?: string;
  attempt: number;
  /** How many of the step's own `retry` attempts are used up. */
  retries: number;
  outcome?: StepOutcome;
  /** The `seq` of the event that gave it its outcome. */
  finished?: number;
  effects: Record<string, EffectState>;
  holds: Record<string, Hold>;
  decisions: Record<string, Decision>;
  clocks: Record<string, Clock>;
  warnings: string[];
  /** With that of the steps inside it. */
  usage: Usage;
  /** Items, branches, and workflows called as tools. */
  children: string[];
  /** How often an agent has called each workflow, over all its attempts. */
  calls?: Record<string, number>;
}

/** All but `current` and the holds stands still while a step runs, so a replay of the step sees what it saw. */
export interface FrameState {
  address: string;
  workflow: string;
  hash: string;
  planId: string;
  inputs: JsonObject;
  /** The step that it is at or will arrive at. */
  next: string | null;
  /** That step's address, once it has started. */
  current?: string;
  /** Where `--step` enters the first call. */
  inner?: Entry;
  visits: Record<string, number>;
  /** How often a person has granted more visits. */
  grants: number;
  /** `seq` says which of several ran last. */
  values: Record<string, StepValue & { seq: number }>;
  pinned: Report[];
  recent: Report[];
  feedback: string[];
  complexity?: Tier;
  /** What the step that it visits again has written so far. */
  draft?: Draft;
  /** An agent's own rejections in a row, for each gated step. */
  rejections: Record<string, number>;
  /** The result of the step that it last left. */
  result: string;
  /** Those that belong to no started step. */
  holds: Record<string, Hold>;
  outcome?: FrameOutcome;
}

export interface Chain {
  head: string;
  /** The receipts of the frames that have returned to this one. */
  children: Frontier;
}

/** What the events so far add up to, as plain JSON. A step is forgotten once its frame has left it. */
export interface RunState {
  format: typeof STATE_FORMAT;
  seq: number;
  start: RunStart;
  status: RunStatus;
  startedAt: number;
  /** When the last event happened. */
  at: number;
  /** The time that a process was driving it, up to the last event. */
  drivenMs: number;
  prepared: boolean;
  /** The keys that the caller set, then or since. */
  budget: Budget;
  usage: Usage;
  outputs: JsonObject;
  error?: Failure;
  reason?: string;
  /** The workspace as the last stop left it. */
  tree?: string;
  /** Of scripts that went on without some of their work. */
  warnings?: string[];
  /** Words of a person that no agent has had yet. */
  steering: { seq: number; address: string; text: string }[];
  chains: Record<string, Chain>;
  frames: Record<string, FrameState>;
  steps: Record<string, StepState>;
}

/** The steps directly inside a step, or inside the root frame for the empty address. */
export function stepsInside(state: RunState, address: string): StepState[] {
  const current = state.frames[address]?.current;
  const addresses = current === undefined ? (state.steps[address]?.children ?? []) : [current];
  return addresses.flatMap((inside) => state.steps[inside] ?? []);
}

/** Every step inside a step at any depth, each after those inside it. */
export function descendants(state: RunState, address: string): StepState[] {
  return stepsInside(state, address).flatMap((step) => [...descendants(state, step.address), step]);
}

export function openHolds(state: RunState): Hold[] {
  const owners = [...Object.values(state.steps), ...Object.values(state.frames)];
  return owners.flatMap((owner) => Object.values(owner.holds));
}

/** Whether it takes a decision. `resume` releases the others. */
export function isDecided(hold: Pick<Hold, 'kind'>): boolean {
  return hold.kind === 'human_gate' || hold.kind === 'ask' || hold.kind === 'merge';
}

export function isFinished(status: RunStatus): status is 'succeeded' | 'failed' | 'cancelled' {
  return status === 'succeeded' || status === 'failed' || status === 'cancelled';
}
