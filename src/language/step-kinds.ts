import { DEFAULT_COMMAND_MINUTES } from '../program/settings.ts';
import { AGENT_KEYS } from './agent-keys.ts';
import { commandMinutes } from './commands.ts';
import { assignDefined, NONE } from './objects.ts';
import { type Reading, refuse } from './reader.ts';
import type { Fields } from './record.ts';
import { innerPath } from './scalars.ts';
import type { KINDS, STEP_KEYS } from './step-keys.ts';
import type { BrokenSyntax, CallSyntax, ForEachSyntax, StepSyntax } from './syntax.ts';
import { isTemplated } from './templates.ts';
import { childOf, type Entry, type Mapping } from './tree.ts';

export type StepFields = Fields<typeof STEP_KEYS> & { parallel?: StepSyntax[] };

type Kind = (typeof KINDS)[number];
type OwnPart<S> = S extends unknown ? Omit<S, Exclude<keyof BrokenSyntax, 'kind' | 'timeoutMinutes'>> : never;

/** What a step has on account of its kind. */
type Action = OwnPart<Exclude<StepSyntax, ForEachSyntax>>;

/** A step while it is being given its kind, whose other keys it already has. */
type Draft<K extends StepSyntax['kind']> = Partial<Extract<StepSyntax, { kind: K }>>;

const CALLS = ['workflow', 'repo'];

/** The keys that only some kinds have. An `invoke` counts as `workflow` or as `tool`. */
const OWNERS = new Map<string, { kinds: string[]; whose: string }>(
  [
    { keys: Object.keys(AGENT_KEYS), kinds: ['agent'], whose: 'an agent step' },
    { keys: ['skill', 'complexity'], kinds: ['agent', ...CALLS], whose: 'an agent step or a call to a workflow' },
    { keys: ['args'], kinds: ['tool', ...CALLS], whose: 'a call' },
    { keys: ['cache'], kinds: CALLS, whose: 'a call to a workflow' },
    { keys: ['generated'], kinds: ['workflow'], whose: 'a call to a file of the workspace' },
    { keys: ['ref', 'workflow_name'], kinds: ['repo'], whose: 'a "repo" step' },
    { keys: ['concurrency', 'allow_failures'], kinds: ['parallel'], whose: 'a "parallel" step' },
  ].flatMap(({ keys, ...owner }) => keys.map((key) => [key, owner] as const)),
);

export function isStray(key: string, kind: string): boolean {
  return OWNERS.get(key)?.kinds.includes(kind) === false;
}

function refuseStrayKeys(node: Mapping, kind: string, reading: Reading): void {
  for (let index = 0; index < node.entries.length; index++) {
    const { key, keyAt } = node.entries[index] as Entry;
    const owner = OWNERS.get(key);
    if (!owner || owner.kinds.includes(kind)) continue;
    let hint = 'Remove it, or move it to such a step.';
    if (key === 'args') hint = kind === 'script' ? 'Indent it under "script".' : 'Bind values with "inputs".';
    if (owner.kinds.includes('parallel') && childOf(node, 'for_each')) hint = 'Move it inside "for_each".';
    refuse(reading, keyAt, `"${key}" is for ${owner.whose}, and this is not one.`, hint);
  }
}

// Most steps are of these two kinds, so their keys are set by name, which is several times faster than copying them.

function setAgent(step: Draft<'agent'>, fields: StepFields): void {
  const { agent: role, prompt, skill, complexity, output, model, tools, workflows, isolation } = fields;
  if (!role) return;
  step.kind = 'agent';
  step.role = role;
  if (prompt) step.prompt = prompt;
  if (prompt && fields.prompt_replace) step.promptReplace = true;
  if (skill) step.skills = skill;
  if (complexity) step.complexity = complexity;
  if (output) step.output = output;
  if (fields.continue) step.continues = fields.continue;
  if (model) step.model = model;
  if (tools) step.tools = tools;
  if (workflows) step.workflows = workflows;
  if (isolation) step.isolation = isolation;
  step.preHooks = fields.pre_hook ?? NONE;
  step.postHooks = fields.post_hook ?? NONE;
}

function setScript(step: Draft<'script'>, fields: StepFields, node: Mapping, reading: Reading): void {
  const given = fields.script;
  const written = fields.timeout_minutes && childOf(node, 'timeout_minutes');
  const ofStep = written ? commandMinutes(written, '"timeout_minutes" of a command', reading) : undefined;
  if (given?.command === undefined) return;
  step.kind = 'script';
  step.command = given.command;
  step.args = given.args ?? NONE;
  if (given.working_dir) step.workingDir = given.working_dir;
  step.env = given.env ?? NONE;
  if (given.stdin) step.stdin = given.stdin;
  step.secrets = given.secrets ?? NONE;
  step.timeoutMinutes = Math.min(given.timeout_minutes ?? ofStep ?? DEFAULT_COMMAND_MINUTES, ofStep ?? Infinity);
  if (given.once) step.once = true;
  if (given.trusted) step.trusted = true;
}

function call(fields: StepFields, target: CallSyntax['target']): Action {
  const { skill: skills, complexity, cache, generated = false } = fields;
  const templated = (typeof target.value === 'string' ? [target.value] : Object.values(target.value)).some(isTemplated);
  return { kind: 'call', target, templated, generated, skills, complexity, cache: cache || undefined };
}

function localCall(fields: StepFields, node: Mapping, reading: Reading): Action | undefined {
  const target = fields.workflow ?? fields.invoke?.workflow;
  const written = childOf(node, 'workflow') ?? childOf(childOf(node, 'invoke'), 'workflow');
  if (!target || !written) return undefined;
  if (fields.generated && !innerPath(written, 'A generated workflow', reading)) return undefined;
  return call(fields, target);
}

function remoteCall(fields: StepFields, node: Mapping, reading: Reading): Action | undefined {
  const { repo, ref, workflow_name: name } = fields;
  if (repo && ref && name)
    return call({ ...fields, generated: false }, { value: { repo: repo.value, ref, name }, at: repo.at });
  const hint = '"ref" is a tag, a branch or a commit, and "workflow_name" a workflow of that repository.';
  for (const key of ['ref', 'workflow_name']) {
    if (!childOf(node, key)) refuse(reading, node.at, `A "repo" step needs "${key}".`, hint);
  }
  return undefined;
}

function parallel({
  parallel: branches,
  concurrency,
  allow_failures: allowFailures = false,
}: StepFields): Action | undefined {
  if (!branches?.length) return undefined;
  return { kind: 'parallel', branches, concurrency: concurrency ?? branches.length, allowFailures };
}

type Build = (fields: StepFields, node: Mapping, reading: Reading) => Action | undefined;

const ACTIONS: Record<Exclude<Kind, 'invoke' | 'agent' | 'script'> | 'tool', Build> = {
  workflow: localCall,
  repo: remoteCall,
  parallel,
  tool: ({ invoke }) => invoke?.tool && { kind: 'tool', tool: invoke.tool },
  decide: ({ decide }) => (decide === undefined ? undefined : { kind: 'decide', expression: decide }),
  ask: ({ ask }) => ask && { kind: 'ask', question: ask },
  wait: ({ wait }) => (wait === undefined ? undefined : { kind: 'wait', seconds: wait }),
  end: ({ end }) => end?.status && { kind: 'end', status: end.status, message: end.message },
};

/** Gives a step the kind that `key` stands for, with that kind's own keys. If those are refused, it stays broken. */
export function setKind(
  step: object,
  key: Kind | undefined,
  fields: StepFields,
  node: Mapping,
  reading: Reading,
): void {
  const invoked = fields.invoke?.tool ? 'tool' : fields.invoke?.workflow && 'workflow';
  const kind = key === 'invoke' ? invoked : key;
  if (!kind) return;
  refuseStrayKeys(node, kind, reading);
  if (kind === 'agent') setAgent(step, fields);
  else if (kind === 'script') setScript(step, fields, node, reading);
  else assignDefined(step, ACTIONS[kind](fields, node, reading) ?? {});
}
