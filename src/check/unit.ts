import type { At, Mention, StepSyntax, WorkflowSyntax } from '../language/syntax.ts';
import type { Permits } from '../program/authority.ts';
import type { Contract, Effects, Guarantees, ToolSignature } from '../program/contract.ts';
import type { Diagnostic } from '../program/errors.ts';
import type { Role, Skill, SkillUse, Workflow } from '../program/program.ts';
import type { Template } from '../program/template.ts';
import type { Schema } from '../schema/json.ts';
import { gathered } from '../schema/lists.ts';
import type { SourceFile, Sources } from './sources.ts';

/** The exact tools and workflows of one agent step, for the lockfile. */
export interface Capability {
  /** The `id` of its file. */
  workflow: string;
  /** Its name, after those of the `parallel` steps around it, with dots between. */
  step: string;
  tools: string[];
  workflows: string[];
  hash: string;
}

/** A `permits` block, and whose it is. `fix` is for one that no line could widen. */
export interface Block {
  permits: Permits;
  owner: string;
  fix?: string;
}

export interface Call {
  callee: Unit;
  at: At;
}

/** What one check has found so far. Each file, role and skill is in it once, however many paths lead there. */
export interface World {
  sources: Sources;
  units: Map<string, Unit>;
  /** The files that were read for their contract before any call named them. */
  bases: Map<string, Unit>;
  roles: Map<string, Role>;
  skills: Map<string, Skill>;
  tools: Map<string, ToolSignature>;
  /** The agents' tools that each name or glob stands for. */
  toolsMatching: Map<string, string[]>;
  /** Each is hashed only when it is asked for. */
  capabilities: Omit<Capability, 'hash'>[];
  implemented: Set<string>;
  /** The `permits` above every root: the config's, or all those above a generated workflow. */
  ceilings: Block[];
  /** The workflows whose conduct has yet to be worked out, callees first. */
  pending: Unit[];
  /** Loaded only where some step has an expression. */
  cel?: typeof import('../program/cel.ts');
}

/** A command that a step spells out. */
export interface Command {
  argv: Template[];
  at: At;
  stdin?: Template;
  trusted?: boolean;
  /** The step only hands it to a callee. */
  passedOn?: boolean;
}

/** A step, with what its names stand for. Whatever is absent did not resolve, or does not apply. */
export interface Node {
  step: StepSyntax;
  /** Of the top-level step that it is, or is inside: where the first one of that name stands. */
  place: number;
  parent?: Node;
  children: Node[];
  callee?: Unit;
  tool?: ToolSignature;
  /** A key of `World.roles`. */
  role?: string;
  tools: string[];
  workflows: Unit[];
  skills?: SkillUse;
  /** The type of its value, once that has been asked for. */
  type?: Schema;
  /** Those of a `decide` or an `ask`, likewise. */
  results?: string[];
  /** Filled in once its callee is done. */
  commands: Command[];
}

/** What a workflow does at any depth, which its effects do not tell. */
export interface Traits {
  /** It runs a command that is not an agent's. */
  runsCommands: boolean;
  /** It has a command that is confined only in a run where an agent may write. */
  authorsCommands: boolean;
  /** It has one that is never confined. */
  trustsCommands: boolean;
  /** It uses `run.id` or `run.dir`. */
  namesItsRun: boolean;
}

export interface Conduct {
  effects: Effects;
  /** Those of each step, under its own `permits`. `together` unites them. */
  ofSteps: Map<Node, Partial<Effects>[]>;
  traits: Traits;
  guarantees: Guarantees;
}

/** All that a caller learns of a callee, so that no body is walked twice. */
export interface Summary {
  workflow: Omit<Workflow, 'steps' | 'contract'> & { contract: Pick<Contract, 'inputs' | 'outputs' | 'results'> };
  /** What it cannot run without. */
  needs: Permits;
  /** Its depth, not counting generated workflows. */
  frames: number;
}

/** One workflow file. */
export interface Unit {
  source: SourceFile;
  isParsed: boolean;
  /** Its steps have been let go of. */
  isForgotten: boolean;
  syntax?: WorkflowSyntax;
  diagnostics: Diagnostic[];
  /** The top-level steps. */
  steps: Node[];
  /** Where each of those stands, by name. Of two with one name, the first counts. */
  places: Map<string, number>;
  /** Those that have `next` or `conditions`. */
  routed: Node[];
  /** Every step, each before those inside it. */
  nodes: Node[];
  /** Those that have an expression or `returns`. */
  typed: Node[];
  calls: Call[];
  /** The file that states the contract, where this one is an implementation of it. */
  base?: Unit;
  /** The keys of the roles that its script's agents may have. */
  consults?: string[];
  /** Absent for a file that does not parse, and for a caller that is waiting on its own callee. */
  summary?: Summary;
  /** Gives the whole workflow, once its callees have theirs. */
  complete?: () => Workflow;
  /** Absent until `conductOf` is asked. */
  conduct?: Conduct;
  /** Absent until a program or an outline is asked for. */
  workflow?: Workflow;
}

export function positionOf({ at }: StepSyntax, key: string): At {
  return at[key] ?? at.step;
}

export function hasRoutes({ next, conditions }: StepSyntax): boolean {
  return next !== undefined || conditions.length > 0;
}

export function hasExpression(step: StepSyntax): boolean {
  return step.kind === 'decide' || step.when !== undefined;
}

export function calleesOf({ callee, workflows }: Node): Unit[] {
  return callee ? [callee] : workflows;
}

/** Where a step names what it calls. */
export function targetOf(step: StepSyntax): At {
  if (step.kind === 'call') return step.target.at;
  return step.kind === 'tool' ? step.tool.at : positionOf(step, 'workflows');
}

export function stepMentions({ mentions, inputs }: StepSyntax): Mention[] {
  return inputs.length === 0 ? mentions : mentions.concat(gathered(inputs, (binding) => binding.mentions));
}

/** Whether the workflow has a reference that starts with `root`. */
export function refersTo({ nodes }: Unit, { outputs }: WorkflowSyntax, root: string): boolean {
  const names = ({ reference }: Mention): boolean => reference[0] === root;
  return nodes.some(({ step }) => stepMentions(step).some(names)) || outputs.some((one) => one.mentions.some(names));
}

/** The top-level step that a node is, or is inside. */
export function topOf(node: Node): Node {
  return node.parent ? topOf(node.parent) : node;
}
