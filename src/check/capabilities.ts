import type { AgentSyntax, Located } from '../language/syntax.ts';
import { digest } from '../program/digest.ts';
import type { Role } from '../program/program.ts';
import type { AgentSettings } from '../program/settings.ts';
import { own } from '../schema/json.ts';
import { gathered } from '../schema/lists.ts';
import { remembered } from '../schema/memory.ts';
import { hintFor, listed, refuse } from './findings.ts';
import type { Linker } from './link.ts';
import { everyRole, matching, roleKey, toolNames, toolsOfScript } from './roles.ts';
import type { Missing } from './sources.ts';
import type { Capability, Node, Unit } from './unit.ts';

/** A name on an agent's list. One from the config is shown at the step that uses the role. */
type Entry = Located<string> & { origin?: string };

export function refuseTool({ world, unit }: Linker, { value, at, origin = '' }: Entry): void {
  const server = /^mcp:([^/*]+)/.exec(value)?.[1];
  const names = [...world.tools.keys()];
  let hint = hintFor(unit, value, names, `The tools are: ${listed(names)}.`);
  if (server && !own(world.sources.settings.mcp_servers, server)) {
    hint = `Add the server ${server} to "mcp_servers" in .heddle/config.yaml, then run "heddle lock".`;
  } else if (server && !names.some((name) => name.startsWith(`mcp:${server}/`))) {
    hint = `Run "heddle lock" to pin the tools of ${server}.`;
  }
  refuse(unit, 'WIRE-006', at, `No tool matches "${value}"${origin}.`, hint);
}

function toolsOf(linker: Linker, entries: Entry[]): string[] {
  const { world } = linker;
  const tools = gathered(entries, (entry) => {
    const found = remembered(world.toolsMatching, entry.value, () => matching([entry.value], toolNames(world)));
    if (found.length === 0) refuseTool(linker, entry);
    return found;
  });
  return [...new Set(tools)].sort();
}

/** A glob takes neither the workflow that it stands in nor, unless it has an `@`, another implementation. */
function workflowNames({ world, unit }: Linker, { value, at, origin = '' }: Entry): string[] {
  if (/[/\\:]|\{\{|\.(ya?ml|js)$/.test(value)) {
    const message = `An agent calls workflows by name, and "${value}"${origin} is not one.`;
    refuse(unit, 'COMP-001', at, message, 'Call it from a workflow in .heddle/workflows/, and name that one here.');
    return [];
  }
  if (!value.includes('*')) return [value];
  const names = matching([value], world.sources.workflowNames(unit.source)).filter(
    (name) => name !== unit.source.name && (value.includes('@') || !name.includes('@')),
  );
  if (names.length === 0) {
    refuse(unit, 'COMP-001', at, `No workflow matches "${value}"${origin}.`, '"heddle list" shows the workflows.');
  }
  return names;
}

function workflowsOf(linker: Linker, entries: Entry[]): Unit[] {
  const { world, unit, load } = linker;
  const callees = new Set<Unit>();
  for (const entry of entries) {
    for (const name of workflowNames(linker, entry)) {
      const found = world.sources.workflow(name, unit.source);
      if ('missing' in found) refuse(unit, 'COMP-001', entry.at, found.missing, found.hint);
      else if (!callees.has(load(found))) {
        callees.add(load(found));
        unit.calls.push({ callee: load(found), at: entry.at });
      }
    }
  }
  return [...callees].sort((a, b) => (a.source.name < b.source.name ? -1 : 1));
}

function pathOf({ step, parent }: Node): string {
  if (!parent) return step.name;
  return parent.step.kind === 'for_each' ? pathOf(parent) : `${pathOf(parent)}.${step.name}`;
}

export function hashed(capability: Omit<Capability, 'hash'>): Capability {
  const { tools, workflows } = capability;
  return { ...capability, hash: digest({ tools, workflows }) };
}

/** A glob must not take in something new without a person running `heddle lock`. */
function pin({ world, unit }: Linker, node: Node, at: number): void {
  const { tools } = node;
  const workflows = node.workflows.map(({ source }) => source.name);
  const step = pathOf(node);
  const capability = { workflow: unit.source.id, step, tools, workflows };
  world.capabilities.push(capability);
  const pinned = world.sources.pinnedCapabilities(unit.source, step);
  if (pinned === undefined || pinned === hashed(capability).hash) return;
  if (typeof pinned !== 'string') return refuse(unit, 'COMP-001', at, pinned.missing, pinned.hint);
  const hint = `It now has: ${listed([...workflows.map((name) => `wf_${name}`), ...tools])}. To accept that, run "heddle lock".`;
  refuse(unit, 'COMP-001', at, `The tools and workflows of ${step} no longer match the lockfile.`, hint);
}

function configuredEntries(
  { role }: AgentSyntax,
  key: 'tools' | 'workflows',
  configured: AgentSettings | undefined,
): Entry[] | undefined {
  return configured?.[key]?.map((value) => ({
    value,
    at: role.at,
    origin: ` (in the config's agents.${role.value}.${key})`,
  }));
}

/** What a role's name stands for in one file. */
export interface Cast {
  role: string | Missing;
  configured: AgentSettings | undefined;
  roleTools: string[];
}

function castOf({ world, unit, roles }: Linker, name: string): Cast {
  const role = roleKey(world, name, unit.source);
  const roleTools = typeof role === 'string' ? (world.roles.get(role) as Role).tools : [];
  const cast = { role, configured: own(world.sources.settings.agents, name), roleTools };
  roles.set(name, cast);
  return cast;
}

/** Resolves an agent step's role, and its tools and workflows to exact sets. */
export function linkAgent(linker: Linker, node: Node, step: AgentSyntax): void {
  const { world, unit } = linker;
  const { value: name, at } = step.role;
  const { role, configured, roleTools } = linker.roles.get(name) ?? castOf(linker, name);
  if (typeof role === 'string') node.role = role;
  else refuse(unit, 'WIRE-006', at, role.missing, role.hint);
  if (step.javascript) {
    unit.consults = step.javascript.callsAgents ? everyRole(world, unit.source) : [];
    node.tools = toolsOfScript(world, unit.consults, step.javascript);
    node.workflows = workflowsOf(linker, step.workflows ?? []);
    if (step.workflows?.[0]) pin(linker, node, step.workflows[0].at);
    return;
  }
  const tools = step.tools ?? configuredEntries(step, 'tools', configured);
  const workflows = step.workflows ?? configuredEntries(step, 'workflows', configured);
  node.tools = tools ? toolsOf(linker, tools) : roleTools;
  if (workflows) node.workflows = workflowsOf(linker, workflows);
  if (tools || workflows) pin(linker, node, (workflows?.[0] ?? tools?.[0])?.at ?? at);
}
