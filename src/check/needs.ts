import { NONE } from '../language/objects.ts';
import type { At } from '../language/syntax.ts';
import type { Permits } from '../program/authority.ts';
import type { ToolSignature } from '../program/contract.ts';
import { literal } from './commands.ts';
import { EDIT_FILE } from './contract/effects.ts';
import { type Node, targetOf } from './unit.ts';

/** Stands for a path, a host or a program that only the run will tell. Any grant of its key may do. */
export const SOME = '';

export interface Need {
  at: At;
  needs: Partial<Permits>;
}

/** What a built-in tool is used on, where the step spells that out. */
function subjectOf({ step }: Node, { name, needs }: ToolSignature): string {
  if (needs === 'tools') return name;
  const argument = step.inputs.find((binding) => binding.name === (needs === 'net' ? 'url' : 'path'))?.source;
  if (argument?.kind !== 'value' || typeof argument.value !== 'string') return SOME;
  if (needs === 'net') return URL.canParse(argument.value) ? new URL(argument.value).hostname : SOME;
  // A listing or a search of a folder shows whichever part of it is permitted.
  return needs === 'write' || name === 'read_file' ? argument.value : SOME;
}

function toolNeeds(node: Node, tool: ToolSignature): Need {
  const subject = [subjectOf(node, tool)];
  const needs: Need['needs'] = tool.name === EDIT_FILE ? { read: subject } : {};
  needs[tool.needs] = subject;
  return { at: targetOf(node.step), needs };
}

/** What a step itself cannot do without. What its agent merely might do is narrowed while it runs. */
export function ownNeeds(node: Node): Need[] {
  const { step, tool, commands } = node;
  if (commands.length === 0) return tool ? [toolNeeds(node, tool)] : NONE;
  const ofCommands = commands.map(({ argv, at }) => {
    const program = literal(argv[0]);
    const secrets = step.kind === 'script' && at === step.at.script ? step.secrets : NONE;
    return { at, needs: { exec: program ? [program] : [], secrets } };
  });
  return tool ? [...ofCommands, toolNeeds(node, tool)] : ofCommands;
}
