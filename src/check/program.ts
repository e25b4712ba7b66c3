import { DELEGATING_TOOLS, PROGRAM_FORMAT, type Program, type Workflow } from '../program/program.ts';
import { reachedFrom } from './call-graph.ts';
import { everyRole } from './roles.ts';
import type { Unit, World } from './unit.ts';

function distinct<T>(values: (T | undefined)[]): T[] {
  return [...new Set(values)].filter((value) => value !== undefined);
}

function pick<T>(from: Map<string, T>, keys: (string | undefined)[]): Record<string, T> {
  const present = distinct(keys)
    .filter((key) => from.has(key))
    .sort();
  return Object.fromEntries(present.map((key) => [key, from.get(key) as T]));
}

/** The keys of the roles that a file's agents may consult. No rule needs them, so their files are read only now. */
function consultedBy(world: World, { source, nodes, consults }: Unit): string[] {
  if (consults) return consults;
  return nodes.some(({ tools }) => DELEGATING_TOOLS.some((tool) => tools.includes(tool)))
    ? everyRole(world, source)
    : [];
}

/** A workflow that has no errors, with all that it reaches and nothing else. */
export function programOf(world: World, root: Unit): Program {
  const units = reachedFrom(root);
  const nodes = units.flatMap((unit) => unit.nodes);
  const roles = [...nodes.map(({ role }) => role), ...units.flatMap((unit) => consultedBy(world, unit))];
  const skills = distinct(nodes.map((node) => node.skills)).flatMap(({ inject, discover }) => [...inject, ...discover]);
  const tools = [...nodes.map(({ tool }) => tool?.name), ...distinct(nodes.map((node) => node.tools)).flat()];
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
