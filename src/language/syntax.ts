import type { Allow, Permits } from '../program/authority.ts';
import type { Budget } from '../program/budget.ts';
import type {
  AgentStep,
  AskStep,
  Binding,
  CallStep,
  DecideStep,
  EndStep,
  ForEachStep,
  Input,
  ParallelStep,
  ScriptStep,
  Step,
  ToolStep,
  WaitStep,
} from '../program/program.ts';
import type { Reference } from '../program/template.ts';
import type { Schema } from '../schema/json.ts';

/** An offset into the file's text. */
export type At = number;

export interface Located<T> {
  value: T;
  at: At;
}

/** One place where a reference is written. `reference` is the very array that its template or source holds. */
export interface Mention {
  reference: Reference;
  at: At;
  /**
   * `prompt`: a missing value reads as unavailable (a prompt, a question, a gate's or an end's message).
   * `text`: a missing value fails the step (a command's or a hook's `args`, `env`, `stdin`).
   * `command`: in a script's `command` or a hook's `path`, where none is allowed.
   */
  place: 'prompt' | 'text' | 'command' | 'binding' | 'items';
}

export interface BindingSyntax extends Omit<Binding, 'schema'> {
  at: At;
  /** Every reference in `source`. */
  mentions: Mention[];
}

export interface InputSyntax extends Input {
  at: At;
}

export interface ConditionSyntax {
  result: string;
  next: string | null;
  at: At;
  nextAt: At;
}

export interface SkillsSyntax {
  inject: Located<string>[];
  discover: Located<string>[];
}

/** Where the value of each key stands, by the key's name in the file. `step` is the step's start. */
type StepPositions = { step: At; name: At } & Partial<Record<string, At>>;

interface Placed {
  at: StepPositions;
  /** In the file's order, duplicates included. */
  conditions: ConditionSyntax[];
  /** `inputs`, then `args`, duplicates included. */
  inputs: BindingSyntax[];
  /** The references of the step itself: not those of its `inputs`, branches or body. */
  mentions: Mention[];
  /** A part of it was refused and left out, so nothing follows from what it lacks (a route, an input, a type). */
  damaged: boolean;
}

/** A step of a program, less its `hash` and the keys that the checker resolves. An absent key is not there at all. */
type Parsed<S extends Step, Resolved extends keyof S = never> = Omit<S, 'hash' | 'conditions' | 'inputs' | Resolved> &
  Placed;

export interface AgentSyntax
  extends Parsed<AgentStep, 'role' | 'skills' | 'tools' | 'writes' | 'workflows' | 'continues' | 'continued'> {
  role: Located<string>;
  skills?: SkillsSyntax;
  /** As written, with globs. Absent where the role's apply. */
  tools?: Located<string>[];
  workflows?: Located<string>[];
  continues?: Located<string>;
}

export interface CallSyntax extends Parsed<CallStep, 'target' | 'skills'> {
  target: Located<string | { repo: string; ref: string; name: string }>;
  /** The target holds `{{ reference }}` or `${{ … }}`. */
  templated: boolean;
  generated: boolean;
  skills?: SkillsSyntax;
}

interface ToolSyntax extends Parsed<ToolStep, 'tool'> {
  tool: Located<string>;
}

interface ParallelSyntax extends Parsed<ParallelStep, 'branches'> {
  branches: StepSyntax[];
}

/** It shares `at` with its body. Where it has a copy of the inputs, a finding about one comes twice, and alike. */
export interface ForEachSyntax extends Parsed<ForEachStep, 'body'> {
  body: StepSyntax;
}

/** A step whose kind was refused. Its name, routes and inputs count; its value and its results may be anything. */
export interface BrokenSyntax extends Parsed<WaitStep, 'kind' | 'seconds'> {
  kind: 'broken';
}

type ScriptSyntax = Parsed<ScriptStep>;
type DecideSyntax = Parsed<DecideStep>;
type AskSyntax = Parsed<AskStep>;
type WaitSyntax = Parsed<WaitStep>;
type EndSyntax = Parsed<EndStep>;

export type StepSyntax =
  | AgentSyntax
  | ScriptSyntax
  | CallSyntax
  | ToolSyntax
  | DecideSyntax
  | AskSyntax
  | WaitSyntax
  | EndSyntax
  | ParallelSyntax
  | ForEachSyntax
  | BrokenSyntax;

export interface WorkflowSyntax {
  name?: string;
  description: string;
  trigger?: { agents: Located<string>[]; schedule?: string };
  /** From `inputs`, or from the properties of `input.schema`. Duplicates included. A refused type is `{}`. */
  inputs: InputSyntax[];
  /** `input.schema`, where the file has that. */
  inputSchema?: Schema;
  /** Duplicates included. */
  outputs: BindingSyntax[];
  /** `output.schema`. */
  outputSchema?: Schema;
  steps: StepSyntax[];
  permits?: Permits;
  allow?: Allow;
  budget?: Budget;
  /** Where the value of each top-level key stands, by the key's name in the file. `workflow` is the file's start. */
  at: { workflow: At } & Partial<Record<string, At>>;
  /**
   * Where something was refused, so that nothing follows from an absence. `inputs`, `outputs`, `steps`: that list may
   * lack an entry, so a name that is not in it is no fault. `anywhere`: the file has a PARSE-002 and cannot run, and
   * routes or references may be lost, so "unreachable", "no way to end", "never used" and "unset" cannot be told.
   */
  damaged: { inputs: boolean; outputs: boolean; steps: boolean; anywhere: boolean };
}
