import { covers } from '../program/grants.ts';
import { DELEGATING_TOOLS, type Script, WORKFLOW_TOOL } from '../program/program.ts';
import { own } from '../schema/json.ts';
import type { Missing, SourceFile } from './sources.ts';
import type { World } from './unit.ts';

const CALL_AGENT = 'call_agent';

/** The turn loop answers these itself, so they have no signature. */
const TURN_TOOLS = [CALL_AGENT, 'invoke_skill'];
const READING_TOOLS = ['read_file', 'list_files', 'search', 'shell', 'fetch', ...TURN_TOOLS];
const WRITING_TOOLS = [...READING_TOOLS, 'write_file', 'edit_file'];
const BUILTIN_TOOLS = { dev: WRITING_TOOLS, assistant: [...WRITING_TOOLS, WORKFLOW_TOOL] };

export function toolNames(world: World): string[] {
  const forAgents = [...world.tools.values()].filter(({ forSteps }) => !forSteps).map(({ name }) => name);
  return [...forAgents, ...TURN_TOOLS, WORKFLOW_TOOL];
}

/** In a pattern, `*` stands for any text. */
export function matching(patterns: string[], names: string[]): string[] {
  return names.filter((name) => covers('tools', patterns, name)).sort();
}

/** The role's key in `World.roles`. */
export function roleKey(world: World, name: string, from: SourceFile): string | Missing {
  const found = world.sources.role(name, from);
  if ('missing' in found) return found;
  if (!world.roles.has(found.id)) {
    const { id, ...role } = found;
    const { tools, workflows: _workflows, ...choice } = own(world.sources.settings.agents, name) ?? {};
    const patterns = tools ?? own(BUILTIN_TOOLS, name) ?? READING_TOOLS;
    world.roles.set(id, { ...role, ...choice, tools: matching(patterns, toolNames(world)) });
  }
  return found.id;
}

export function everyRole(world: World, from: SourceFile): string[] {
  const keys = world.sources.roleNames(from).map((name) => roleKey(world, name, from));
  return keys.filter((key) => typeof key === 'string');
}

/** A script chooses roles while it runs, so it holds the tools of them all, less those that it shows no use for. */
export function toolsOfScript(world: World, roles: string[], { callsAgents, isolated, isolates }: Script): string[] {
  const all = new Set(callsAgents ? roles.flatMap((key) => world.roles.get(key)?.tools ?? []) : []);
  const isUsable = (name: string): boolean =>
    !DELEGATING_TOOLS.includes(name) && (!isolated || isolates || world.tools.get(name)?.needs !== 'write');
  return [...all].filter(isUsable).sort();
}
