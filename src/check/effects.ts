import {
  type Authority,
  type Grant,
  isGranted,
  NO_PERMITS,
  narrow,
  type Permits,
  USER_AUTHORITY,
  unite,
} from '../program/authority.ts';
import type { Effects, ToolSignature } from '../program/contract.ts';
import { intersect } from '../program/grants.ts';
import type { Body } from './body.ts';
import { commandsOf, consumedInputs, literal } from './commands.ts';
import { merges } from './merges.ts';
import { calleesOf, type Node, type Traits, type Unit } from './unit.ts';

export const PERMIT_KEYS = Object.keys(NO_PERMITS) as (keyof Permits)[];
export const NO_EFFECTS: Effects = { ...NO_PERMITS, agents: false, agent_writes: false, person: false };

/** It reads the file that it writes. */
export const EDIT_FILE = 'edit_file';

/** A program is free to do all this, until some `permits` says otherwise. */
const OF_A_COMMAND = { read: true, write: true, net: true } as const;
const OF_THE_UNKNOWN: Effects = {
  ...OF_A_COMMAND,
  exec: true,
  tools: true,
  secrets: [],
  agents: true,
  agent_writes: true,
  person: true,
};

function uniteGrants(parts: Partial<Permits>[], key: keyof Permits): Grant {
  let entries: Set<string> | undefined;
  for (const { [key]: grant = [] } of parts) {
    if (grant === true) return true;
    for (const entry of grant) (entries ??= new Set()).add(entry);
  }
  return entries ? [...entries].sort() : NO_PERMITS[key];
}

export function unitePermits(parts: Partial<Permits>[]): Permits {
  const all = { ...NO_PERMITS };
  for (const key of PERMIT_KEYS) all[key] = uniteGrants(parts, key);
  return all;
}

function together(parts: Partial<Effects>[]): Effects {
  const some = (key: 'agents' | 'agent_writes' | 'person'): boolean => parts.some((part) => part[key]);
  return { ...unitePermits(parts), agents: some('agents'), agent_writes: some('agent_writes'), person: some('person') };
}

function narrowed(effects: Effects, permits: Permits | undefined): Effects {
  if (!permits) return effects;
  const left = intersect(effects, permits);
  return { ...effects, ...left, agent_writes: effects.agent_writes && isGranted(left.write) };
}

/** A remote workflow has what its call site declares, which is nothing where no step around the call says. */
export function isUndeclared(caller: Unit, node: Node, callee: Unit): boolean {
  const declares = (one: Node | undefined): boolean => !!one && (!!one.step.permits || declares(one.parent));
  return callee.source.origin === 'remote' && caller.source.origin !== 'remote' && !declares(node);
}

export function toolEffects({ name, needs }: ToolSignature): Partial<Effects> {
  if (needs === 'tools') return { tools: [name] };
  if (name === EDIT_FILE) return { read: true, write: true };
  return needs === 'exec' ? { ...OF_A_COMMAND, exec: true } : { [needs]: true };
}

/** An agent's network is off, but for the hosts that were opened for it. */
function agentEffects({ world }: Body, node: Node, { opened }: Authority): Partial<Effects> {
  const needs = new Set(node.tools.map((name) => world.tools.get(name)?.needs));
  const exec = needs.has('exec');
  return {
    agents: true,
    agent_writes: needs.has('write'),
    read: exec || needs.has('read') || node.tools.includes(EDIT_FILE) || [],
    write: needs.has('write') || [],
    exec: exec || [],
    net: exec || needs.has('net') ? opened.net : [],
    tools: node.tools.filter((name) => world.tools.get(name)?.needs === 'tools'),
  };
}

function calleeEffects({ unit }: Body, node: Node, callee: Unit, { opened }: Authority): Effects {
  const { contract, permits } = callee.summary?.workflow ?? {};
  if (!contract) return NO_EFFECTS;
  const { effects } = contract;
  const widened = effects.agents ? narrowed({ ...effects, net: unite(effects.net, opened.net) }, permits) : effects;
  return narrowed(widened, isUndeclared(unit, node, callee) ? NO_PERMITS : undefined);
}

/** What one step might do, under its own `permits`. `found` gets that of each step inside it too. */
function stepEffects(body: Body, node: Node, above: Authority, found: Map<Node, Effects>): Effects {
  const { step, tool } = node;
  const authority = narrow(above, { permits: step.permits });
  const parts: Partial<Effects>[] = [
    { person: step.gate !== undefined || step.kind === 'ask' },
    ...commandsOf(node).map(({ argv }) => ({ ...OF_A_COMMAND, exec: [literal(argv[0]) ?? ''] })),
    ...node.children.map((child) => stepEffects(body, child, authority, found)),
    ...calleesOf(node).map((one) => calleeEffects(body, node, one, authority)),
  ];
  if (consumedInputs(body, node) > 0) parts.push({ ...OF_A_COMMAND, exec: true });
  if (step.kind === 'script') parts.push({ secrets: step.secrets });
  if (step.kind === 'agent' && step.javascript?.callsAgents !== false) parts.push(agentEffects(body, node, authority));
  if (step.kind === 'call' && step.generated) parts.push(OF_THE_UNKNOWN);
  if (tool) parts.push(toolEffects(tool));
  const effects = narrowed(together(parts), step.permits);
  effects.person ||= !body.world.sources.settings.merge && merges(node, effects);
  found.set(node, effects);
  return effects;
}

/** What a workflow's `allow` opens, as the permits that would cover it. */
export function openedBy({ syntax: { allow } }: Body): Partial<Permits> {
  return allow ? { net: allow.net, read: allow.read, write: allow.write, secrets: allow.env } : {};
}

export function effectsOf(body: Body): { effects: Effects; ofSteps: Map<Node, Effects> } {
  const { world, unit, syntax } = body;
  const { permits, allow } = syntax;
  const authority = narrow(narrow(USER_AUTHORITY, world.sources.settings), {
    permits,
    allow,
    origin: unit.source.origin,
  });
  const ofSteps = new Map<Node, Effects>();
  const parts = unit.steps.map((node) => stepEffects(body, node, authority, ofSteps));
  const all = together([...parts, unit.source.origin === 'author' ? openedBy(body) : {}]);
  return { effects: narrowed(narrowed(all, permits), world.sources.settings.permits), ofSteps };
}

/** Why a result cannot be taken from an earlier run, if it cannot. */
export function uncacheable(effects: Effects, traits: Traits): string | undefined {
  if (traits.runsCommands) return 'runs a command';
  if (isGranted(effects.write)) return 'may write to the workspace';
  if (isGranted(effects.net)) return 'may use the network';
  if (isGranted(effects.tools)) return 'uses a tool that is not built in';
  if (traits.namesItsRun) return 'uses run.id or run.dir, which no other run has';
  return effects.person ? 'waits for a person' : undefined;
}
