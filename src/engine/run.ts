import { setMaxListeners } from 'node:events';
import type { Decision, Draft, EventBody, StepOutcome } from '../journal/events.ts';
import type { FrameState, RunState, StepState } from '../journal/state.ts';
import type { Authority } from '../program/authority.ts';
import type { Budget, Usage } from '../program/budget.ts';
import { type Failure, HeddleError } from '../program/errors.ts';
import type { Program, Skill, Step, Workflow } from '../program/program.ts';
import type { Tier } from '../program/settings.ts';
import type { Json } from '../schema/json.ts';
import type { Activity } from './activity.ts';
import type { Host } from './host.ts';
import type { Beneath } from './javascript/machine.ts';
import type { Workspace } from './ports.ts';
import { Recorder } from './recorder.ts';
import type { Seat } from './seat.ts';
import { Pool } from './slots.ts';

/** Why a run stops before its workflow has ended. Whatever is in flight unwinds, and records no failure. */
export type Halt = { status: 'held' | 'interrupted' } | { status: 'cancelled'; reason: string } | { fault: unknown };

/** One process's time with a run. */
export class Run {
  readonly state: RunState;
  readonly host: Host;
  readonly recorder: Recorder;
  /** Does a step's own work. It is handed in because calls and fan-outs come back here. */
  readonly perform: (visit: Visit) => Promise<StepOutcome>;
  readonly agents: Pool;
  /** What waits at each hold, by address and key. */
  readonly waiters = new Map<string, (decision: Decision) => void>();
  /** The strands that are parked, with when each can go on. */
  readonly sleepers = new Set<{ wake: number }>();
  halted: Halt | undefined;
  /** Something may have used the workspace since this process took the run up. */
  touched = false;
  /** The workspace's stamp, until something may have changed it. */
  tree: Promise<string | undefined> | undefined;
  readonly #controller = controller();

  constructor(state: RunState, program: Program, host: Host, perform: Run['perform']) {
    this.state = state;
    this.host = host;
    this.perform = perform;
    this.agents = new Pool(program.settings.limits.max_concurrent_agents);
    this.recorder = new Recorder(state, host, (fault) => this.halt({ fault }));
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** The first reason stands, but for a cancel, which overtakes a pause. */
  halt(halt: Halt): void {
    const paused = this.halted && 'status' in this.halted && this.halted.status !== 'cancelled';
    if (!this.halted || (paused && 'reason' in halt)) this.halted = halt;
    this.#controller.abort(new Error('The run has stopped.'));
  }

  /** What a step failed with. Anything else goes on up: a halt, or a bug, which halts the run too. */
  failureOf(error: unknown, address?: string): Failure {
    if (!this.halted && error instanceof HeddleError && error.code !== 'STORE-001')
      return { ...error.failure, address: error.failure.address ?? address };
    this.halt({ fault: error });
    throw error;
  }

  /** Something may have changed the workspace, so its stamp has to be taken anew. */
  touch(): void {
    this.touched = true;
    this.tree = undefined;
  }

  currentTree(): Promise<string | undefined> {
    this.tree ??= this.host.workspace.stamp();
    return this.tree;
  }
}

/** Any number of commands and calls may listen to one signal. */
export function controller(): AbortController {
  const created = new AbortController();
  setMaxListeners(0, created.signal);
  return created;
}

/** An `exec` input on its way to the step that consumes it. */
export interface Deferred {
  argv: string[];
  authority: Authority;
  trusted?: boolean;
  required: boolean;
}

export interface Frame {
  state: FrameState;
  program: Program;
  workflow: Workflow;
  /** Each step by name, with the one below it. */
  steps: Map<string, { step: Step; below: string | null }>;
  commands: Map<string, Deferred>;
  /** How many frames are open, this one included. */
  depth: number;
  caller?: Frame;
}

/** A budget, and what has been spent and reserved beneath it. */
export interface Account {
  budget(): Budget & { unpriced_tokens?: number };
  spent: Usage;
  reserved: Usage;
  /** Calls in flight, each of which resolves as it settles. */
  inFlight: Set<Promise<void>>;
  /** Fails the step or callee whose budget it is. The run's own has none, and holds. */
  exhaust?(shortfall: string): HeddleError;
}

/** What is passed down the call tree. */
export interface Heritage {
  run: Run;
  /** The run's own, or the worktree of a writer above. */
  workspace: Workspace;
  /** In a worktree, the diff of what has been written there. */
  changes?: () => Promise<string>;
  authority: Authority;
  /** The run's first, the innermost last. */
  accounts: Account[];
  signal: AbortSignal;
  activity: Activity;
  skills: { inject: Skill[]; discover: Skill[] };
  tier?: Tier;
  /** What a person said, for the next agent. */
  feedback: string[];
  /** Other strands may be at work beside this one, in the same workspace. */
  sideBySide: boolean;
  /** It is behind a `before` gate, so a fork reuses nothing. */
  fresh: boolean;
  /** Some script is above it. */
  beneath?: Beneath;
  /** It is inside an item that a worker of a cluster works on. */
  seat?: Seat;
}

/** A spot inside a frame. */
export interface Place extends Heritage {
  frame: Frame;
  /** The variables of the `for_each` steps around it. */
  locals: Record<string, Json>;
  /** A step of this frame, around it, has `permits`. */
  declared: boolean;
  /** A model gave this call's arguments. */
  calledByModel?: boolean;
  /** The phase of a script that this call of it belongs to. */
  phase?: string;
  /** The step is an item or a branch that gets a worktree. */
  apart?: boolean;
  /** What the step's last visit wrote in its worktree, and did not merge. */
  draft?: Draft;
}

export interface Visit<Kind extends Step = Step> extends Place {
  step: Kind;
  node: StepState;
  /** The signal without the step's own limits. */
  outerSignal: AbortSignal;
}

export function emit(place: Place, body: EventBody): void {
  place.run.recorder.emit(place.frame.state.address, body);
}
