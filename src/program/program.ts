import type { Json, Schema } from '../schema/json.ts';
import type { Allow, Origin, Permits } from './authority.ts';
import type { Budget } from './budget.ts';
import type { Contract, ToolSignature } from './contract.ts';
import type { AgentSettings, Settings, Tier } from './settings.ts';
import type { Reference, Template } from './template.ts';

export const PROGRAM_FORMAT = 1;

/** A checked workflow and all that it reaches, as plain JSON. The engine sees nothing else, and a run pins it. */
export interface Program {
  format: typeof PROGRAM_FORMAT;
  /** A key of `workflows`. */
  root: string;
  workflows: Record<string, Workflow>;
  /** The roles that its steps name or may consult. */
  roles: Record<string, Role>;
  skills: Record<string, Skill>;
  /** The tools that its steps invoke or its agents may call, less those of the turn loop itself. */
  tools: Record<string, ToolSignature>;
  settings: Settings;
}

export interface Role extends Omit<AgentSettings, 'tools' | 'workflows'> {
  name: string;
  description: string;
  prompt: string;
  /** An exact set. */
  tools: string[];
}

export interface Skill {
  name: string;
  description: string;
  body: string;
}

export interface Workflow {
  name: string;
  description: string;
  origin: Origin;
  inputs: Input[];
  outputs: Binding[];
  /** The type of its outputs is written, not derived. */
  statesOutputs?: boolean;
  steps: Step[];
  permits?: Permits;
  allow?: Allow;
  budget?: Budget;
  contract: Contract;
}

export interface Input {
  name: string;
  kind: 'str' | 'exec';
  schema: Schema;
  /** False where there is a default. */
  required: boolean;
  default?: Json;
  description?: string;
}

/** Where a value comes from. `str` is a `value`, and `args` are trees of these. */
export type Source =
  | { kind: 'value'; value: Json }
  /** Of several, whichever ran last. */
  | { kind: 'ref'; refs: Reference[] }
  | { kind: 'text'; template: Template }
  | { kind: 'list'; items: Source[] }
  | { kind: 'object'; entries: [string, Source][] }
  | { kind: 'exec'; argv: Template[]; trusted?: boolean };

export interface Binding {
  name: string;
  source: Source;
  required: boolean;
  /** The value's static type, on the steps that have a CEL expression. */
  schema?: Schema;
}

export interface Gate {
  before: boolean;
  message?: Template;
  approvers?: string[];
}

interface StepBase {
  name: string;
  /** The semantic digest of what the step does: all but its name, routing and gate. */
  hash: string;
  /** As written: `null` ends the workflow, and an absent one is not the same. */
  next?: string | null;
  conditions: { result: string; next: string | null }[];
  /** With the workflow's default filled in. */
  maxVisits: number;
  onFail?: 'stop' | 'continue';
  gate?: Gate;
  /** With `args`, for a call or a tool. The step's templates may name these too, where no step has the name. */
  inputs: Binding[];
  when?: string;
  returns?: Schema;
  retry?: { attempts: number; backoffSeconds: number };
  /** For each attempt. */
  timeoutMinutes?: number;
  permits?: Permits;
  budget?: Budget;
}

/** Keys of `Program.skills`. */
export interface SkillUse {
  inject: string[];
  discover: string[];
}

export interface OutputField {
  name: string;
  type: 'text' | 'table';
  description: string;
  heading: string;
  title: boolean;
  collapsed: boolean;
  required: boolean;
  columns: string[];
}

export interface Hook {
  path: string;
  args: Template[];
  timeoutMinutes: number;
  trusted?: boolean;
}

export const WORKFLOW_TOOL = 'Workflow';
/** Nothing beneath a script has these. */
export const DELEGATING_TOOLS = [WORKFLOW_TOOL, 'call_agent'];

/** A JavaScript workflow. */
export interface Script {
  /** The body of an async function, on the lines that it has in `file`. */
  body: string;
  file: string;
  /** Of the code, without its comments and layout. */
  digest: string;
  /** It states the type of its `args`. */
  typed: boolean;
  /** Beneath it, only an agent with a worktree of its own may write. */
  isolated: boolean;
  /** What its text shows that it may do: call `agent`, and ask for a worktree. */
  callsAgents: boolean;
  isolates: boolean;
  /** The keys of `Program.roles` that its agents may have. */
  roles: string[];
  /** A model gave it to the `Workflow` tool. */
  submitted?: { args: Json };
}

export interface AgentStep extends StepBase {
  kind: 'agent';
  /** A script takes the turn. `tools` are then the most that its agents may have, and `workflows` what it may call. */
  javascript?: Script;
  /** A key of `Program.roles`. */
  role: string;
  prompt?: Template;
  promptReplace?: boolean;
  skills?: SkillUse;
  complexity?: Tier;
  output?: OutputField[];
  model?: string[];
  /** The exact set: the step's own, else the role's. */
  tools: string[];
  /** Its tools include a file tool that writes, so its `shell` may write too. */
  writes: boolean;
  /** The exact set, from a tool's name (`wf_lint`) to a key of `Program.workflows`. */
  workflows: Record<string, string>;
  /** The step whose latest conversation in this frame it goes on with. */
  continues?: string;
  /** Some step goes on with its conversation, so that has to be kept. */
  continued?: boolean;
  /** It works in a git worktree of its own, whose changes are merged when it succeeds. */
  isolation?: 'worktree';
  preHooks: Hook[];
  postHooks: Hook[];
}

export interface ScriptStep extends Omit<StepBase, 'timeoutMinutes'> {
  kind: 'script';
  command: string;
  args: Template[];
  workingDir?: string;
  env: [string, Template][];
  stdin?: Template;
  secrets: string[];
  /** The smaller of the step's and the command's, with the default filled in. */
  timeoutMinutes: number;
  once?: boolean;
  trusted?: boolean;
}

export interface CallStep extends StepBase {
  kind: 'call';
  /** A key of `Program.workflows`, or the workspace path of a file that an earlier step writes. */
  target: { workflow: string } | { generated: string };
  skills?: SkillUse;
  complexity?: Tier;
  cache?: boolean;
}

export interface ToolStep extends StepBase {
  kind: 'tool';
  tool: string;
}

export interface DecideStep extends StepBase {
  kind: 'decide';
  expression: string;
}

export interface AskStep extends StepBase {
  kind: 'ask';
  question: Template;
}

export interface WaitStep extends StepBase {
  kind: 'wait';
  seconds: number;
}

export interface EndStep extends StepBase {
  kind: 'end';
  status: 'succeeded' | 'failed';
  message?: Template;
}

interface FanOut extends StepBase {
  concurrency: number;
  allowFailures: boolean;
}

export interface ParallelStep extends FanOut {
  kind: 'parallel';
  branches: Step[];
}

/**
 * A step with `for_each`, turned inside out. This one keeps the routing, the gate, `permits` and `budget`. `body` has
 * the same name, and the kind, `inputs`, `returns`, `retry` and the timeout. `when` is on `body` if an input names the
 * variable; otherwise it is here, with a copy of the inputs.
 */
export interface ForEachStep extends FanOut {
  kind: 'for_each';
  items: Reference;
  as: string;
  maxItems: number;
  body: Step;
}

export type Step =
  AgentStep | ScriptStep | CallStep | ToolStep | DecideStep | AskStep | WaitStep | EndStep | ParallelStep | ForEachStep;

export type StepKind = Step['kind'] | 'javascript';

export function scriptOf(step: Step | undefined): Script | undefined {
  return step?.kind === 'agent' ? step.javascript : undefined;
}

/** What people are told that a step is. */
export function kindOf(step: Step): StepKind {
  return scriptOf(step) ? 'javascript' : step.kind;
}

/** A script's label as a name in an address, whose own signs it must not hold. `decodeURIComponent` gives it back. */
export function segmentFor(label: string): string {
  return label.slice(0, 200).replace(/[%/#[\]\p{Cc}]/gu, encodeURIComponent);
}

/** A workflow's steps, with the branches and bodies inside them. */
export function allSteps(steps: Step[]): Step[] {
  return steps.flatMap((step) => {
    if (step.kind === 'parallel') return [step, ...allSteps(step.branches)];
    return step.kind === 'for_each' ? [step, ...allSteps([step.body])] : [step];
  });
}

export function stepsOf(program: Program): Step[] {
  return Object.values(program.workflows).flatMap((workflow) => allSteps(workflow.steps));
}

export function workflowOf(program: Program, key: string = program.root): Workflow {
  const workflow = program.workflows[key];
  if (!workflow) throw new Error(`The program has no workflow ${key}`);
  return workflow;
}
