import { PROGRAM_FORMAT, type Program, type Workflow } from '../program/program.ts';
import { reachedFrom } from './call-graph.ts';
import type { Unit, World } from './unit.ts';

function pick<T>(from: Map<string, T>, keys: string[]): Record<string, T> {
  const present = [...new Set(keys)].filter((key) => from.has(key)).sort();
  return Object.fromEntries(present.map((key) => [key, from.get(key) as T]));
}

/** A workflow that has no errors, with all that it reaches and nothing else. */
export function programOf(world: World, root: Unit): Program {
  const units = reachedFrom(root);
  const nodes = units.flatMap((unit) => unit.nodes);
  const roles = [...nodes.flatMap(({ role }) => role ?? []), ...units.flatMap(({ consults }) => consults ?? [])];
  const skills = nodes.flatMap(({ skills: use }) => (use ? [...use.inject, ...use.discover] : []));
  const tools = nodes.flatMap(({ tool, tools: names }) => (tool ? [tool.name] : names));
  return {
    format: PROGRAM_FORMAT,
    root: root.source.id,
    workflows: Object.fromEntries(units.map(({ source, workflow }) => [source.id, workflow as Workflow])),
    roles: pick(world.roles, roles),
    skills: pick(world.skills, skills),
    tools: pick(world.tools, tools),
    settings: world.sources.settings,
  };
}
