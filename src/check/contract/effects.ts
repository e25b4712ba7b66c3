import {
  type Authority,
  type Grant,
  isGranted,
  NO_PERMITS,
  narrow,
  type Permits,
  USER_AUTHORITY,
  unite,
} from '../../program/authority.ts';
import type { Effects, ToolSignature } from '../../program/contract.ts';
import { intersect } from '../../program/grants.ts';
import type { Body } from '../body.ts';
import { consumedInputs, literal } from '../commands.ts';
import { type Conduct, calleesOf, type Node, type Traits, type Unit } from '../unit.ts';
import { merges } from './merges.ts';

export const NO_EFFECTS: Effects = { ...NO_PERMITS, agents: false, agent_writes: false, person: false };

/** It reads the file that it writes. */
export const EDIT_FILE = 'edit_file';

/** Some effects. Uniting them is costly, so a step's are kept as a list until they are asked for. */
type Part = Partial<Effects>;

const OF_A_HOLD: Part = { person: true };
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

function uniteGrants(grants: (Grant | undefined)[]): Grant {
  if (grants.includes(true)) return true;
  const entries = new Set<string>();
  const add = (entry: string): unknown => entries.add(entry);
  (grants as (string[] | undefined)[]).forEach((grant) => grant?.forEach(add));
  return entries.size > 1 ? [...entries].sort() : [...entries];
}

export function unitePermits(parts: Partial<Permits>[]): Permits {
  return {
    read: uniteGrants(parts.map(({ read }) => read)),
    write: uniteGrants(parts.map(({ write }) => write)),
    exec: uniteGrants(parts.map(({ exec }) => exec)),
    net: uniteGrants(parts.map(({ net }) => net)),
    tools: uniteGrants(parts.map(({ tools }) => tools)),
    secrets: uniteGrants(parts.map(({ secrets }) => secrets)),
  };
}

export function together(parts: Part[]): Effects {
  const agents = parts.some((part) => part.agents);
  const person = parts.some((part) => part.person);
  return Object.assign(unitePermits(parts), { agents, agent_writes: parts.some((part) => part.agent_writes), person });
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
  if (!callee.conduct) return NO_EFFECTS;
  const { effects } = callee.conduct;
  const permits = callee.syntax?.permits;
  const widened = effects.agents ? narrowed({ ...effects, net: unite(effects.net, opened.net) }, permits) : effects;
  return narrowed(widened, isUndeclared(unit, node, callee) ? NO_PERMITS : undefined);
}

/** What one step might do, under its own `permits`. `found` gets that of each step inside it too. */
function stepEffects(body: Body, node: Node, above: Authority, found: Map<Node, Part[]>): Part[] {
  const { step, tool } = node;
  const { permits } = step;
  const authority = permits ? narrow(above, { permits }) : above;
  let parts = node.commands.map(({ argv }): Part => ({ ...OF_A_COMMAND, exec: [literal(argv[0]) ?? ''] }));
  if (step.gate || step.kind === 'ask') parts.push(OF_A_HOLD);
  node.children.forEach((child) => parts.push(...stepEffects(body, child, authority, found)));
  calleesOf(node).forEach((callee) => parts.push(calleeEffects(body, node, callee, authority)));
  if (consumedInputs(body, node) > 0) parts.push({ ...OF_A_COMMAND, exec: true });
  if (step.kind === 'script') parts.push({ secrets: step.secrets });
  if (step.kind === 'agent' && step.javascript?.callsAgents !== false) parts.push(agentEffects(body, node, authority));
  if (step.kind === 'call' && step.generated) parts.push(OF_THE_UNKNOWN);
  if (tool) parts.push(toolEffects(tool));
  if (permits || node.children.length > 0) parts = [narrowed(together(parts), permits)];
  if (!body.world.sources.settings.merge && merges(node, parts)) parts.push(OF_A_HOLD);
  found.set(node, parts);
  return parts;
}

/** What a workflow's `allow` opens, as the permits that would cover it. */
export function openedBy({ syntax: { allow } }: Body): Partial<Permits> {
  return allow ? { net: allow.net, read: allow.read, write: allow.write, secrets: allow.env } : {};
}

export function effectsOf(body: Body): Pick<Conduct, 'effects' | 'ofSteps'> {
  const { world, unit, syntax } = body;
  const { permits, allow } = syntax;
  const authority = narrow(narrow(USER_AUTHORITY, world.sources.settings), {
    permits,
    allow,
    origin: unit.source.origin,
  });
  const ofSteps = new Map<Node, Part[]>();
  const parts: Part[] = unit.source.origin === 'author' ? [openedBy(body)] : [];
  unit.steps.forEach((node) => stepEffects(body, node, authority, ofSteps).forEach((part) => parts.push(part)));
  const all = together(parts);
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
