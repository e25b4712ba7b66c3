import type { Graph } from '../graph/model.ts';
import type { RunEvent, RunStatus } from '../journal/events.ts';
import type { Parking } from '../journal/records.ts';
import type { RunDetail, RunSummary, StepDetail } from '../journal/views.ts';
import type { Budget } from '../program/budget.ts';
import type { Contract } from '../program/contract.ts';
import type { Diagnostic } from '../program/errors.ts';
import type { Input, Program } from '../program/program.ts';
import type { Json, JsonObject, Schema } from '../schema/json.ts';
import type { TestOptions, TestReport, TestResult } from './testing/report.ts';
import type { Draft } from './workflows/draft.ts';

/** A tool written in TypeScript, for `invoke: {tool}` steps and for agents. */
export interface FunctionTool {
  description?: string;
  input?: Schema;
  output?: Schema;
  /** A call that a crash cut short waits for a person before it repeats. */
  once?: boolean;
  /** `key` is the same when a crash makes the call run again. The result is stored as JSON. */
  run(args: JsonObject, context: { signal: AbortSignal; key: string; workspace: string }): unknown;
}

export interface ProjectOptions {
  /** Where the search for the project root starts, and what relative paths are relative to. */
  cwd?: string;
  /** Where keys, secrets and `HEDDLE_HOME` come from. */
  env?: Record<string, string | undefined>;
  tools?: Record<string, FunctionTool>;
}

export interface WorkerOptions extends ProjectOptions {
  /** How many items of `for_each` steps it works on at once. */
  slots?: number;
  /** How many runs it drives at once. */
  runs?: number;
  /** It takes no more work, lets the steps in flight finish, hands their runs on, and resolves. */
  signal?: AbortSignal;
  /** After this much of that, the steps in flight are stopped, to repeat on another worker. */
  drainSeconds?: number;
  log?: (line: string) => void;
}

/** For each method that drives a run to its next stop. Whatever a listener throws is ignored. */
export interface DriveOptions {
  /** Stops the work in flight, and leaves the run `interrupted`. */
  signal?: AbortSignal;
  /** Each event, once it is on disk. The first is `run.started` or `run.resumed`. */
  onEvent?: (event: RunEvent, run: string) => void;
  /** A model's text, as it is written. */
  onText?: (text: string, address: string) => void;
  /** The workspace has just come from another machine, so the config's `setup` runs in it first. */
  fresh?: boolean;
  /** Stops the run at a deadline or a long wait. Its `run.stopped` says when to resume it with `keepHolds`. */
  parking?: Parking;
  /** On a cluster: no worker has taken the run up after a few seconds. The call goes on waiting. */
  onWaiting?: (run: string) => void;
  /** On a cluster: `signal` ends the call, and the run goes on. */
  detached?: boolean;
  /** Who decides, resumes or cancels, where the caller has verified that itself. The default is the system's user. */
  by?: string;
}

export interface RunOptions extends DriveOptions {
  task?: string;
  inputs?: JsonObject;
  /** A dotted path of step names. */
  step?: string;
  reuse?: string;
  /** The path of an answers file, or its content. */
  answers?: string | JsonObject;
  model?: string;
  budget?: Budget;
  worktree?: boolean;
  /** Where one implementation of a workflow is in flight at a time. The default is the workspace. */
  context?: string;
  /** A model or an MCP client gave the inputs, so a command among them counts as chosen by one. */
  byModel?: boolean;
}

/** A run that is on disk, and goes on in this process. */
export interface StartedRun {
  run: string;
  /** Its next stop. */
  finished: Promise<RunSummary>;
}

export interface ResumeOptions extends DriveOptions {
  feedback?: string;
  budget?: Budget;
  /** Goes on with what needs no person, and releases no hold. */
  keepHolds?: boolean;
}

export interface DecisionOptions extends DriveOptions {
  /** The hold's address, which is needed where several are open. */
  at?: string;
  feedback?: string;
}

export interface RunQuery {
  /** Words that are all in the run's id, workflow or task, whatever their case and accents. */
  text?: string;
  statuses?: RunStatus[];
  /** The whole id of the last run of the page before. */
  before?: string;
  limit?: number;
}

export interface CatalogEntry {
  name: string;
  description: string;
  builtin: boolean;
  /** Its file does not parse. */
  broken: boolean;
}

/** What a workflow's own file says of how to call it. */
export interface Parameters {
  name: string;
  description: string;
  /** The inputs, one by one. */
  parameters: Input[];
  /** The `IMPL` of each `NAME@IMPL` beside it. */
  implementations: string[];
}

export interface Explanation extends Contract, Parameters {
  kind: 'workflow' | 'tool';
  /** From `explain`, for a workflow with agents. */
  backends?: BackendPromises[];
}

/** What holds for the steps that one model or coding agent works on. */
export interface BackendPromises {
  model: string;
  /** Else its spend is checked between turns, and one turn may overspend. */
  reserves_each_call: boolean;
  /** Else a turn that a crash cut short may repeat. */
  resumes_mid_turn: boolean;
  /** Else it brings file and shell tools of its own, which only the sandbox limits. */
  exact_tools: boolean;
  priced: boolean;
}

/** A workflow's steps and routes: as nodes and edges, and drawn in `text`. */
export interface Picture extends Graph {
  format: 'mermaid' | 'svg';
  text: string;
}

export interface Verdict {
  ok: boolean;
  /** What was proved, or what is wrong. */
  message: string;
  /** The line of the first fault. */
  line?: number;
}

/** Where a cluster's run has been brought to. Without a `branch`, its changes are in the workspace. */
export interface Pulled {
  run: string;
  branch?: string;
  /** A copy of its `run.dir`, if that holds anything. */
  run_dir?: string;
  /** The folder of the writers' patches that were kept and not merged, if there are any. */
  patches?: string;
}

export interface Health {
  home: string;
  sandbox: { state: 'on' | 'off' | 'missing'; detail: string };
  /** The config's model, else the first one found. */
  model?: string;
  /** What is wrong with that model or the config, such as a key that is not set. */
  problems: string[];
  /** The default model of each provider whose usual key variable is set, then each installed coding agent. */
  available: string[];
  /** The key that signs this machine's receipts, or its cluster's. It is unknown while that cannot be reached. */
  signer?: string;
  /** The cluster that the config names, and why it cannot be used. */
  cluster?: { name: string; problem?: string };
}

/**
 * A request that is refused throws a `HeddleError`, and has started and changed nothing. A run that fails is a result,
 * not an error. `run` is an id, or a unique prefix of one. A decision on a run that another process is driving is
 * handed to that process, and the summary then says `running`.
 */
export interface Project {
  root: string;
  list(): Promise<CatalogEntry[]>;
  /** Names or files; all the project's workflows if there are none. `strict` turns warnings into errors. */
  check(workflows?: string[], options?: { strict?: boolean }): Promise<Diagnostic[]>;
  /** For editors: the file at a real path, where `unsaved` has the texts that stand in for files, by real path. */
  draft(path: string, unsaved: Map<string, string>, kind?: 'workflow' | 'test'): Promise<Draft>;
  explain(callable: string): Promise<Explanation>;
  /** The checked workflow and all that it reaches. */
  program(workflow: string): Promise<Program>;
  graph(workflow: string, options?: { format?: Picture['format'] }): Promise<Picture>;
  /** Reads one file, and checks none of its callees. */
  parameters(workflow: string): Promise<Parameters>;
  /** Each workflow of the catalog that passes its check, less the `NAME@IMPL` ones. */
  callables(): Promise<Explanation[]>;
  /** Writes `.heddle/workflows.d.ts`, which types `run` for this project's workflows, and gives its path. */
  types(): Promise<string>;
  /** Writes `.heddle/heddle.lock`, and gives the remote workflows that it pins. */
  lock(): Promise<{ target: string; commit: string }[]>;
  health(): Promise<Health>;
  /** Test files or folders of them; all of `.heddle/tests/` if there are none. A test that fails is a result. */
  test(files?: string[], options?: TestOptions): Promise<TestReport>;
  /** Writes a test from a run into `.heddle/tests/`, and gives the result of running it. */
  recordTest(run: string, options?: { signal?: AbortSignal }): Promise<TestResult>;

  run(workflow: string, options?: RunOptions): Promise<RunSummary>;
  /** As `run`, but it resolves as soon as the run has started. */
  start(workflow: string, options?: RunOptions): Promise<StartedRun>;
  approve(run: string, options?: DecisionOptions): Promise<RunSummary>;
  reject(run: string, options?: DecisionOptions): Promise<RunSummary>;
  answer(run: string, value: Json, options?: DecisionOptions): Promise<RunSummary>;
  resume(run: string, options?: ResumeOptions): Promise<RunSummary>;
  fork(run: string, options?: DriveOptions & { from?: string }): Promise<RunSummary>;
  cancel(run: string, options?: DriveOptions): Promise<RunSummary>;
  /** Stores a person's words, which the working agent gets before its next model call. */
  steer(run: string, text: string, options?: { at?: string }): Promise<RunSummary>;

  /** This project's runs, newest first. */
  runs(query?: RunQuery): Promise<RunSummary[]>;
  /** The program that a run started with. */
  pinned(run: string): Promise<Program>;
  summary(run: string): Promise<RunSummary>;
  show(run: string): Promise<RunDetail>;
  step(run: string, address: string): Promise<StepDetail>;
  /** Writes a model's script as `.heddle/workflows/NAME.js`, and gives that path. `at` is needed where there are several. */
  save(run: string, name: string, options?: { at?: string }): Promise<string>;
  /** With `follow`, it goes on until no process is driving the run. `after` is an event's `seq`. */
  events(run: string, options?: { follow?: boolean; after?: number; signal?: AbortSignal }): AsyncIterable<RunEvent>;
  /** Brings the changes of a cluster's run here. Throws `RUN-009`, and changes nothing, if an edit is in their way. */
  pull(run: string): Promise<Pulled>;
  /** Removes this project's finished runs that are older than this, and gives their ids. */
  prune(options?: { olderThanDays?: number }): Promise<string[]>;

  /** Lines of NDJSON, without their line ends. */
  trace(run: string): AsyncIterable<string>;
  receipt(run: string, options?: { frame?: string }): Promise<JsonObject>;
  verify(runOrFile: string, options?: { signer?: string }): Promise<Verdict>;

  /** Keeps commands with a list of hosts from a port that this process serves. Calling the result opens it again. */
  closePort(port: number): Promise<() => void>;
  close(): void;
}
