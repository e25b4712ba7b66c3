import type { RunSummary } from './journal/views.ts';
import type { ProjectOptions, RunOptions, Project as UntypedProject, WorkerOptions } from './project/api.ts';
import { openProject as open } from './project/project.ts';
import type { JsonObject } from './schema/json.ts';

export type { Decision, RunEvent, RunStatus } from './journal/events.ts';
export type { HoldView, RunDetail, RunSummary, StepDetail, StepSummary } from './journal/views.ts';
export type { Budget } from './program/budget.ts';
export type { Contract } from './program/contract.ts';
export { type Code, type Diagnostic, type Failure, HeddleError } from './program/errors.ts';
export type {
  CatalogEntry,
  DecisionOptions,
  DriveOptions,
  Explanation,
  FunctionTool,
  Health,
  Parameters,
  Picture,
  ProjectOptions,
  ResumeOptions,
  RunOptions,
  RunQuery,
  Verdict,
  WorkerOptions,
} from './project/api.ts';
export type { TestOptions, TestReport, TestResult } from './project/testing/report.ts';
export { assignable } from './schema/assignable.ts';
export type { Json, JsonObject, Schema } from './schema/json.ts';

/** `heddle types` adds `NAME: {inputs, outputs}` for each workflow of a project. */
export interface Workflows {}

type Path = `${string}/${string}` | `${string}.${'yaml' | 'yml' | 'js'}`;

/** Any name, until `heddle types` has said which there are. */
export type WorkflowName<Known = keyof Workflows> = [Known] extends [never] ? string : Known | Path;

type Signature<Name> = Name extends keyof Workflows ? Workflows[Name] : { inputs: JsonObject; outputs: JsonObject };
export type Inputs<Name> = Signature<Name> extends { inputs: infer Given } ? Given : never;
export type Outputs<Name> = Signature<Name> extends { outputs: infer Returned } ? Returned : never;

/** Only a run that has succeeded has its outputs. */
export type RunResult<Name> = Omit<RunSummary, 'status' | 'outputs'> &
  (
    | { status: 'succeeded'; outputs: Outputs<Name> }
    | { status: Exclude<RunSummary['status'], 'succeeded'>; outputs: Partial<Outputs<Name>> }
  );

type Options = Omit<RunOptions, 'inputs'>;
type Arguments<Name> =
  Record<string, never> extends Inputs<Name>
    ? [options?: Options & { inputs?: Inputs<Name> }]
    : [options: Options & { inputs: Inputs<Name> }];

export interface Project extends Omit<UntypedProject, 'run' | 'start'> {
  /** Drives a new run to its first stop. */
  run<Name extends WorkflowName>(workflow: Name, ...options: Arguments<Name>): Promise<RunResult<Name>>;
  /** As `run`, but it resolves as soon as the run has started. */
  start<Name extends WorkflowName>(
    workflow: Name,
    ...options: Arguments<Name>
  ): Promise<{ run: string; finished: Promise<RunResult<Name>> }>;
}

export const openProject = open as (options?: ProjectOptions) => Project;

/** Works for the cluster that the project's config names, as `heddle worker` does, with `tools` of the caller's own. */
export async function runWorker(options?: WorkerOptions): Promise<void> {
  return (await import('./cluster/worker.ts')).runWorker(options);
}
