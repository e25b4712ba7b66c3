import type { RunEvent, StepOutcome } from '../journal/events.ts';
import type { Batch, Letter, Seal } from '../journal/records.ts';
import type { Authority } from '../program/authority.ts';
import type { CallStep, Program } from '../program/program.ts';
import type { Json } from '../schema/json.ts';
import type { Agent, Tool, Workspace } from './ports.ts';

/** What a fork may take over from the run that it was made from. */
export interface Precedent {
  outcomes: Map<string, StepOutcome>;
  /** Every step that the run set to work, reusable or not. */
  performed: Set<string>;
  /** The workspace as the run left it. */
  tree?: string;
}

export interface Arrival {
  path: string;
  step: CallStep;
  authority: Authority;
  /** The frames above it. */
  depth: number;
}

/** All that the engine needs of the world to drive one run. */
export interface Host {
  append(batch: Batch): Promise<void>;
  inbox(): Promise<Letter[]>;
  seal(root: Omit<Seal, 'signer' | 'signature'>): Seal;
  workspace: Workspace;
  tools: Map<string, Tool>;
  agent: Agent;
  /** Checks a workflow that an earlier step wrote. Throws its first error. */
  compile(arrival: Arrival): Promise<Program>;
  cached(key: string): Promise<Json | undefined>;
  cache(key: string, value: Json): Promise<void>;
  /** Puts an implementation in flight, and gives the way to end that. Throws `IMPL-001`. */
  takeOff(workflow: string): Promise<() => Promise<void>>;
  precedent?: Precedent;
  /** The workspace has just come from another machine, without its ignored files, so `setup` runs in it. */
  fresh?: boolean;
  /** Before each stop is recorded. What it throws fails a run that would have succeeded. */
  beforeStop?(status: string): Promise<void>;
  signal?: AbortSignal;
  onEvent?(event: RunEvent): void;
  onText?(text: string, address: string): void;
}
