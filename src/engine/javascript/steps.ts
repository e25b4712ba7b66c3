import { digest } from '../../program/digest.ts';
import { HeddleError } from '../../program/errors.ts';
import { type AgentStep, type CallStep, type Role, segmentFor } from '../../program/program.ts';
import type { Tier } from '../../program/settings.ts';
import { asText } from '../../program/template.ts';
import { isObject, type Json, type JsonObject, own, type Schema } from '../../schema/json.ts';
import { toSchema } from '../../schema/types.ts';
import { warn } from '../effects.ts';
import { madeUpCall } from '../made-up.ts';
import type { Visit } from '../run.ts';
import type { Call } from './machine.ts';

const DEFAULT_ROLE = 'dev';
/** Claude Code's own agents that only read. */
const STAND_INS: Record<string, string> = { Explore: 'context', Plan: 'architect' };
const HINTS: [Tier, RegExp][] = [
  ['low', /\b(low|minimal|none|haiku|mini|nano|flash|small|fast)\b/i],
  ['high', /\b(x?high|max|opus|pro|large)\b/i],
  ['medium', /\b(medium|sonnet)\b/i],
];

type Equipment = { tools: string[]; writes: boolean; hash: string };

/** For each visit of a script, by the key of the role. */
const equipment = new WeakMap<Visit, Map<string, Equipment>>();

function misused(message: string): HeddleError {
  return new HeddleError('RUN-008', message);
}

function tierOf(hint: Json | undefined): Tier | undefined {
  return typeof hint === 'string' ? HINTS.find(([, words]) => words.test(hint))?.[0] : undefined;
}

function roleOf(visit: Visit<AgentStep>, type: Json): [key: string, role: Role] {
  const roles = Object.entries(visit.frame.program.roles);
  const named = (name: string): [string, Role] | undefined =>
    roles.find(([key, role]) => role.name === name && visit.step.javascript?.roles.includes(key));
  const wanted = type === null ? DEFAULT_ROLE : asText(type);
  const found = named(wanted);
  if (found) return found;
  const instead = own(STAND_INS, wanted) ?? DEFAULT_ROLE;
  if (wanted !== 'general-purpose') {
    warn(visit, `There is no agent "${wanted.slice(0, 80)}", so ${instead} stands in for it.`, { ofRun: true });
  }
  return named(instead) as [string, Role];
}

/** What all of a script's agents of one role have in common. */
function equipmentOf(visit: Visit<AgentStep>, key: string, role: Role): Equipment {
  const known = equipment.get(visit) ?? new Map<string, Equipment>();
  if (!known.has(key)) {
    const { program } = visit.frame;
    const tools = role.tools.filter((name) => visit.step.tools.includes(name));
    const writes = tools.some((name) => program.tools[name]?.needs === 'write');
    equipment.set(visit, known.set(key, { tools, writes, hash: digest([role, tools, program.settings.model]) }));
  }
  return known.get(key) as Equipment;
}

function returnsOf(schema: Json): Schema | undefined {
  if (schema === null) return undefined;
  const type = toSchema(schema);
  if ('problem' in type) throw misused(`The schema of agent() is not valid. ${type.problem} ${type.hint}`);
  return type.schema;
}

function agentOf(visit: Visit<AgentStep>, prompt: Json, options: JsonObject): AgentStep {
  const { label = null, schema = null, model, effort, agentType = null, isolation = null } = options;
  const { step: script } = visit;
  if (!script.javascript?.callsAgents) throw misused('Call agent() by its name, so that the check can see it.');
  if (typeof prompt !== 'string' || !prompt.trim()) throw misused('agent() takes its prompt first, as text.');
  if (isolation && isolation !== 'worktree') throw misused('The isolation of agent() has to be "worktree".');
  const [key, role] = roleOf(visit, agentType);
  const { tools, writes, hash } = equipmentOf(visit, key, role);
  const content = {
    role: key,
    prompt: [prompt],
    returns: returnsOf(schema),
    complexity: tierOf(effort) ?? tierOf(model),
    isolation: isolation ? ('worktree' as const) : undefined,
  };
  return {
    kind: 'agent',
    name: segmentFor(asText(label ?? '').trim() || 'agent'),
    hash: digest([content, hash]),
    tools,
    writes,
    workflows: {},
    inputs: [],
    conditions: [],
    maxVisits: script.maxVisits,
    preHooks: [],
    postHooks: [],
    ...content,
  };
}

export function workflowNames({ workflows }: AgentStep): string[] {
  return Object.keys(workflows).map((tool) => tool.slice('wf_'.length));
}

/** `{scriptPath}` is another way to name a listed workflow: by its file, from the project's root or in full. */
function nameAt({ step, run }: Visit<AgentStep>, scriptPath: string): string | undefined {
  const { project, workspace } = run.state.start;
  const path = scriptPath.replace(/^(\.\/)+/, '');
  const isAt = (file?: string): boolean => [file, `${project}/${file}`, `${workspace}/${file}`].includes(path);
  return workflowNames(step).find((name) => isAt(step.workflows[`wf_${name}`]));
}

function workflowCall(visit: Visit<AgentStep>, wanted: Json, args: Json): CallStep {
  const { step, frame } = visit;
  const path = isObject(wanted) && typeof wanted.scriptPath === 'string' ? wanted.scriptPath : undefined;
  const name = path === undefined ? wanted : nameAt(visit, path);
  const target = typeof name === 'string' ? own(step.workflows, `wf_${name}`) : undefined;
  if (target === undefined) {
    const list = step.javascript?.submitted ? `the agent's "workflows"` : 'meta.workflows';
    const fault = path === undefined ? `${asText(wanted)} is not in` : `${path} is not the file of a workflow in`;
    throw new HeddleError('SEC-004', `${fault} ${list}, which has: ${workflowNames(step).join(', ') || 'none'}.`);
  }
  const inputs = isObject(args) ? args : args === null ? {} : { args };
  return madeUpCall(frame.program, segmentFor(name as string), target, inputs);
}

/** The step that a call stands for, and the digest of its content. Throws if the script asks for something wrong. */
export function stepFor(visit: Visit<AgentStep>, call: Call): { step: AgentStep | CallStep; content: string } {
  if (call.type === 'workflow') {
    return { step: workflowCall(visit, call.name, call.args), content: digest([call.name, call.args]) };
  }
  if (call.options !== null && !isObject(call.options)) throw misused('The options of agent() have to be an object.');
  const step = agentOf(visit, call.prompt, call.options ?? {});
  // A label is no part of the content, except where it picks a scripted answer.
  const label = decodeURIComponent(step.name);
  const picks = Object.keys(visit.run.state.start.answers ?? {}).some(
    (key) => key === label || key.endsWith(`.${label}`),
  );
  return { step, content: picks ? `${step.hash} ${step.name}` : step.hash };
}
