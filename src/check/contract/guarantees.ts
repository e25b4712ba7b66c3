import { isGranted, PERMIT_KEYS } from '../../program/authority.ts';
import type { Effects, Guarantees, ToolSignature } from '../../program/contract.ts';
import type { Body } from '../body.ts';
import { commandCount, consumedInputs } from '../commands.ts';
import { refersTo, type Traits } from '../unit.ts';
import { uncacheable } from './effects.ts';

export function traitsOf(body: Body): Traits {
  const { unit, syntax } = body;
  const { nodes, calls, source } = unit;
  const beneath = (key: keyof Traits): boolean => calls.some(({ callee }) => callee.conduct?.traits[key]);
  const written = nodes.filter(({ commands }) => commands.length > 0).flatMap(({ commands }) => commands);
  const hasCommands = written.length > 0 || nodes.some((node) => consumedInputs(body, node) > 0);
  // Whatever runs beneath a remote or a generated workflow is confined.
  const isAuthors = source.origin === 'author';
  return {
    runsCommands: beneath('runsCommands') || nodes.some((node) => commandCount(body, node) > 0),
    authorsCommands: isAuthors && (beneath('authorsCommands') || hasCommands),
    trustsCommands: isAuthors && (beneath('trustsCommands') || written.some(({ trusted }) => trusted)),
    namesItsRun: beneath('namesItsRun') || refersTo(unit, syntax, 'run'),
  };
}

/** A tool that is not built in has to say so. Saying nothing is no promise. */
function isRepeatable(tool: ToolSignature | undefined): boolean {
  return tool?.needs === 'tools' ? tool.once === false : tool?.needs === 'read' || tool?.needs === 'net';
}

export function guaranteesOf({ world, unit, syntax }: Body, effects: Effects, traits: Traits): Guarantees {
  const { write, exec, net, tools } = effects;
  const isPure = !effects.agents && !effects.person && !PERMIT_KEYS.some((key) => isGranted(effects[key]));
  const racesTheClock =
    syntax.budget?.minutes !== undefined ||
    unit.nodes.some(({ step }) => (step.timeoutMinutes ?? step.budget?.minutes) !== undefined);
  const calleesAreDeterministic = unit.calls.every(({ callee }) => callee.conduct?.guarantees.deterministic);
  const runsBare = world.sources.settings.sandbox === 'off' && isGranted(exec);
  const shellReachesOut = runsBare || (isGranted(exec) && isGranted(net));
  const toolsRepeat = tools !== true && tools.every((name) => isRepeatable(world.tools.get(name)));
  const hasUsersRights = traits.trustsCommands || (traits.authorsCommands && !effects.agent_writes);
  return {
    deterministic: isPure && !traits.runsCommands && !traits.namesItsRun && !racesTheClock && calleesAreDeterministic,
    safe_to_repeat: !traits.runsCommands && !isGranted(write) && !shellReachesOut && toolsRepeat,
    cacheable: uncacheable(effects, traits) === undefined,
    sandboxed: !hasUsersRights && !runsBare && !isGranted(tools),
  };
}

export function toolGuarantees(tool: ToolSignature): Guarantees {
  return {
    deterministic: false,
    safe_to_repeat: isRepeatable(tool),
    cacheable: tool.needs === 'read',
    sandboxed: tool.needs !== 'tools',
  };
}
