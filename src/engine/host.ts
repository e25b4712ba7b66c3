import type { RunEvent, StepOutcome } from '../journal/events.ts';
import type { Batch, Letter, Parking, Seal } from '../journal/records.ts';
import type { Authority } from '../program/authority.ts';
import type { CallStep, Program } from '../program/program.ts';
import type { Json } from '../schema/json.ts';
import type { Launch, Machine } from './javascript/machine.ts';
import type { Agent, CommandResult, Tool, Workspace } from './ports.ts';
import type { Seat } from './seat.ts';

/** What a fork may take over from the run that it was made from. */
export interface Precedent {
  /** By address; beneath a script, by identity. */
  outcomes: Map<string, StepOutcome>;
  /** By identity, the `seq` at which each step beneath a script succeeded. */
  finished: Map<string, number>;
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

/** What answers in a test, in place of the world. A test does not wait for the clock either. */
export interface StandIns {
  /** `key` is the effect's. With no answer, the command runs. */
  command(address: string, key: string): CommandResult | undefined;
  /** The tool to call. `step` is absent where an agent calls it. Throws `SEC-006` if it has to have an answer. */
  tool(tool: Tool, step?: string): Tool;
}

/** All that the engine needs of the world to drive one run. */
export interface Host {
  append(batch: Batch): Promise<void>;
  inbox(): Promise<Letter[]>;
  seal(root: Omit<Seal, 'signer' | 'signature'>): Seal;
  workspace: Workspace;
  tools: Map<string, Tool>;
  agent: Agent;
  startScript(launch: Launch): Promise<Machine>;
  /** Checks a workflow that an earlier step wrote. Throws its first error. */
  compile(arrival: Arrival): Promise<Program>;
  cached(key: string): Promise<Json | undefined>;
  cache(key: string, value: Json): Promise<void>;
  /** Puts an implementation in flight, and gives the way to end that. Throws `IMPL-001`. */
  takeOff(workflow: string): Promise<() => Promise<void>>;
  precedent?: Precedent;
  standIns?: StandIns;
  /** The workspace has just come from another machine, without its ignored files, so `setup` runs in it. */
  fresh?: boolean;
  parking?: Parking;
  /** What a person should know of the machine that takes a stored run up, and the run does not say yet. */
  notices?: string[];
  /** On a cluster: a seat for one item of a `for_each` over calls. */
  seat?(): Seat;
  /** Before each stop is recorded. What it throws fails a run that would have succeeded. */
  beforeStop?(status: string): Promise<void>;
  signal?: AbortSignal;
  onEvent?(event: RunEvent): void;
  onText?(text: string, address: string): void;
}
