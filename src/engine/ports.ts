import type { Readable, Writable } from 'node:stream';
import type { Decision, EffectKind, HoldKind, Report, RunStart, Shown, ToolCall } from '../journal/events.ts';
import type { Authority } from '../program/authority.ts';
import type { Usage } from '../program/budget.ts';
import type { ToolSignature } from '../program/contract.ts';
import type { Failure } from '../program/errors.ts';
import type { AgentStep, Program, Skill } from '../program/program.ts';
import type { Tier } from '../program/settings.ts';
import type { Json, JsonObject } from '../schema/json.ts';
import type { Seat } from './seat.ts';
import type { Borrowed, Writers } from './writer-ports.ts';

export interface Command {
  argv: string[];
  /** With the origin `model`, the command counts as chosen by one. */
  authority: Authority;
  /** Relative to the workspace. */
  cwd?: string;
  env?: Record<string, string>;
  stdin?: string;
  secrets?: string[];
  trusted?: boolean;
  /** It sees the workspace read-only. */
  readOnly?: boolean;
  /** `argv[0]` is a workspace path that has to stay inside it, as a hook's is. */
  contained?: boolean;
  timeoutMinutes: number;
  /** `HEDDLE_STEP_KEY`: the same when a crash makes the command run again. */
  key: string;
}

export interface CommandResult {
  /** 128 plus the signal's number, if one ended it. */
  exit: number;
  timedOut: boolean;
  /** Stdout and stderr in the order written, masked. With `separate`, in the order read. */
  output: string;
  /** Only with `separate`. */
  stdout?: string;
  /** `max_output_mb` cut its middle out. */
  truncated: boolean;
  durationMs: number;
  /** What to tell whoever reads of its failure: that it was confined, or the `allow` line that it lacked. */
  hints: string[];
  /** It created a protected path, which was moved away (`SEC-004`). */
  violation?: Failure;
}

/** A program that Heddle talks to over its standard streams: an MCP server, or a coding agent. */
export interface Service extends Omit<Command, 'stdin' | 'timeoutMinutes' | 'key'> {
  /**
   * A coding agent runs whole as a command that a model chose, whatever `exec` lists. Beyond that it has its provider's
   * `hosts`, the `secrets` that are set, and its `login`: paths under the home folder, which it may rewrite.
   */
  agent?: {
    hosts: string[];
    login: string[];
    /** Paths from the home folder that it may read, even where they lie beside credentials. */
    preferences?: string[];
    /** A folder under the home folder, for which it gets one that lasts as long as the run. */
    sessions?: string;
    /** Ports of this process on 127.0.0.1 that it may reach, for the tools that are served to it. */
    ports?: number[];
  };
}

export interface Child {
  stdin: Writable;
  /** Not masked: pass what is kept of it through `mask`. */
  stdout: Readable;
  /** The end of what it wrote to stderr, masked. */
  stderr(): string;
  /** Never rejects. It settles once the whole process tree is gone. */
  exited: Promise<Pick<CommandResult, 'exit' | 'hints' | 'violation'>>;
  /** Ends the whole process tree, and gives `exited`. */
  stop(): Child['exited'];
}

/** One run's files and commands. Authority is enforced here, and secrets are masked here. */
export interface Workspace {
  /** A real path. */
  root: string;
  /** `run.dir`, which exists once a command or a file tool could use it. */
  runDir: string;
  /** A model's commands can run: there is a sandbox, or the config turned it off. */
  hasShell(): Promise<boolean>;
  /**
   * Resolves however the command ended. Throws `SEC-004` or `SEC-006` if it may not run, `RUN-001` if it cannot start,
   * `RUN-003` for a missing secret, and the signal's reason after an abort, once the whole process tree is gone.
   */
  run(command: Command, options: { signal: AbortSignal; separate?: boolean }): Promise<CommandResult>;
  /** The command is about to be run. Its sandbox may be made meanwhile, but nothing of it happens. */
  expect?(command: Command, options: { separate?: boolean }): void;
  /** Starts a long-lived child under the same rules, and throws as `run` does. It ends with the engine at the latest. */
  start(service: Service, options?: { signal?: AbortSignal }): Promise<Child>;
  /** The run has stopped, so nothing is kept ready for another command. */
  rest(): void;
  mask(text: string): string;
  /** Why a file tool may not touch a path from `root` that `permits` would let it: credentials, and Heddle's own files. */
  offLimits(path: string, mode: 'read' | 'write', authority: Authority): string | undefined;
  /**
   * The git tree of the tracked and untracked files, less `.heddle/`, for diffs against the `first` of the run. There is
   * none outside a repository.
   */
  tree(options?: { first: boolean }): Promise<string | undefined>;
  /** The same only for the same such files. It is cheaper than `tree`, and good only for comparing. */
  stamp(): Promise<string | undefined>;
  /** Stands for the files that a stamp leaves out, `.heddle/` aside, by the times of their last changes. */
  ignored(): Promise<{ digest: string; changedAt: number }>;
  /** There are none outside a repository. */
  writers(): Promise<Writers | undefined>;
  /** Only in a writer's worktree. */
  borrowed?: Borrowed[];
  /** A masked patch between two such trees, which shows no `.env` file. */
  diff(from: string, to: string): Promise<string>;
}

export interface ToolContext {
  workspace: Workspace;
  authority: Authority;
  /** The caller is a reading role. */
  readOnly: boolean;
  signal: AbortSignal;
  /** The same when a crash makes the call run again. */
  key: string;
  /** Puts a value on disk before going on. When a crash makes the call run again, it gives the first value. */
  remember<T extends Json>(name: string, compute: () => T | Promise<T>): Promise<T>;
}

export interface Tool {
  signature: ToolSignature;
  /** `args` are valid for the signature. Whatever it throws fails this call alone. */
  run(args: JsonObject, context: ToolContext): Promise<Json>;
  /** What an agent reads of a result: one page of text. A step gets the result itself. */
  present?(output: Json, args: JsonObject, context: ToolContext): string;
}

export interface Effect {
  /** Unique within one attempt of a step, and the same on each replay. */
  key: string;
  kind: EffectKind;
  label?: string;
  /** What the effect depends on. A replay that comes with something else is stopped. */
  input?: unknown;
  /** If a crash cuts it short, the run holds before it repeats. */
  once?: boolean;
  /** Other effects and holds happen inside it, so the run may park while it is open. */
  encloses?: boolean;
  /** It may read or change the workspace, though it is no tool call or command. */
  usesWorkspace?: boolean;
  /** Gets ready for it while its intent is synced, and so changes nothing outside. */
  prepare?: () => void;
}

/** What is left of the tightest budget, less what others have reserved. */
export interface Room {
  usd: number;
  tokens: number;
  /** What a model without a price may use. */
  unpriced_tokens: number;
  agent_turns: number;
}

export interface Spending<T, Plan> extends Effect {
  /**
   * The worst case of the call. It is asked with endless room first. If that does not fit once all other calls have
   * settled, it is asked with the room that is left, and may lower its output cap or give `undefined`.
   */
  quote(room: Room): { reserve: Partial<Usage>; plan: Plan } | undefined;
  /** If this throws, the reservation is charged. */
  perform(plan: Plan): Promise<{ value: T; usage: Partial<Usage> }>;
}

/**
 * One attempt of one step, as an agent sees the engine. Code that uses it is run again from its start on a resume, so
 * it has to reach the outside world through these methods alone. Their values are plain JSON, and must not be changed.
 */
export interface Scope {
  address: string;
  attempt: number;
  program: Program;
  start: RunStart;
  authority: Authority;
  workspace: Workspace;
  /** Where its model calls are made, if not in this process. */
  seat?: Pick<Seat, 'call'>;
  /** Aborts at a timeout, a cancel or Ctrl-C. Stop the work and throw. */
  signal: AbortSignal;
  /** The recorded outcome; else the intent is synced, and the effect performed. A `HeddleError` is recorded too. */
  effect<T>(effect: Effect, perform: () => Promise<T>): Promise<T>;
  /** An effect that costs. It waits for room, and holds the run or throws `RUN-007` where there is none. */
  spend<T, Plan>(spending: Spending<T, Plan>): Promise<T>;
  /** The recorded value; else it is computed and recorded. For what changes nothing outside, so it costs no commit. */
  recall<T>(key: string, kind: EffectKind, compute: () => T | Promise<T>): Promise<T>;
  /** Validates, authorises, performs and records one call of a tool in `Program.tools`. A failure is in the result. */
  tool(key: string, name: string, args: Json, options?: { readOnly?: boolean }): Promise<ToolCall>;
  /** Calls a key of the step's `workflows` (`wf_lint`) as a frame. Several may be in flight. A failure is in the result. */
  workflow(key: string, name: string, args: Json): Promise<ToolCall>;
  /** Runs the valid arguments of a `Workflow` call, until `stop` if there is one. A failure is in the result. */
  script(key: string, args: Json, stop?: AbortSignal): Promise<ToolCall>;
  /** What a person has said with `heddle steer`, to be shown before the effect with this key. */
  steering(key: string): string[];
  /** Such words are waiting now. This is not recorded, so it is for use inside an effect. */
  isSteered(): boolean;
  /** Waits for a person, who may take days: the process may end first. */
  hold(key: string, kind: HoldKind, shown: Shown): Promise<Decision>;
  /** Puts a warning on the step, once however often it is replayed. */
  warn(message: string): void;
  /** Text as a model writes it, for whoever watches. It is not recorded. */
  stream(text: string): void;
}

/** One agent turn, with every reference resolved. */
export interface Turn {
  step: AgentStep;
  task: string;
  prompt?: string;
  /** The step's own, and those of the calls above it. */
  skills: { inject: Skill[]; discover: Skill[] };
  /** Pinned and recent, oldest first, less what an input repeats. */
  reports: Report[];
  feedback: string[];
  inputs: { name: string; text: string }[];
  tier: Tier;
  verdicts: { options: string[]; required: boolean };
  /** What the reply of the step that this one `continues` gave. */
  conversation?: Json;
}

export interface TurnReply {
  report: string;
  /** One of the verdicts on offer. It is absent if the agent gave none, even after the repair turn. */
  result?: string;
  /** Valid for the step's `returns`. */
  value?: Json;
  fields?: Record<string, string>;
  status: 'advance' | 'loop' | 'hold' | 'terminate' | 'truncated';
  complexity?: Tier;
  pin?: boolean;
  reason?: string;
  /** All that a later turn needs to go on from here. Only for a step that is `continued`. */
  conversation?: Json;
}

/** Throws `RUN-010` for a model error, and `RUN-002` for a value that is still invalid after the repair turn. */
export type Agent = (scope: Scope, turn: Turn) => Promise<TurnReply>;
