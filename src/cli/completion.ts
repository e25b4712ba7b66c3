import type { Project } from '../project/api.ts';
import { own } from '../schema/json.ts';
import { parse } from './arguments.ts';
import { COMMANDS, flagsOf, RUN } from './commands.ts';
import { choicesOf, hasFlag, runFlags } from './inputs.ts';
import type { Command, Invocation } from './invocation.ts';

async function wordsFor(project: Project, slot: string | undefined): Promise<string[]> {
  if (slot === 'SHELL') return ['bash', 'zsh', 'fish'];
  if (slot?.includes('WORKFLOW')) return (await project.list()).map(({ name }) => name);
  return slot?.startsWith('RUN') ? (await project.runs()).map(({ run }) => run) : [];
}

async function offered(project: Project, command: Command, before: string[], typed: string): Promise<string[]> {
  const [target = ''] = parse(before, flagsOf(command)).words;
  const inputs = command === RUN && target ? (await project.parameters(target)).parameters.filter(hasFlag) : [];
  const known = command === RUN ? runFlags(inputs) : flagsOf(command);
  const name = /^--(.+)/.exec(before.at(-1) ?? '')?.[1] ?? '';
  const kind = own(known, name)?.value;
  if (kind === 'ADDRESS') {
    const { holds, steps } = await project.show(target);
    return (name === 'at' && holds.length > 0 ? holds : steps).map(({ address }) => address);
  }
  if (kind === 'MODEL') return (await project.health()).available;
  if (kind) {
    const input = inputs.find((each) => each.name === name);
    return input ? choicesOf(input) : wordsFor(project, kind);
  }
  if (typed.startsWith('-')) {
    return [...inputs.map((input) => input.name), ...Object.keys(flagsOf(command))].map((flag) => `--${flag}`);
  }
  const at = command.usage.includes('…') ? 0 : parse(before, known).words.length;
  return wordsFor(project, command.usage.split(' ')[at]);
}

/** What the last of these words might become. A shell has no use for an error, so there is none. */
export async function candidates(argv: string[], invocation: Pick<Invocation, 'project'>): Promise<string[]> {
  const [name = '', ...before] = argv.slice(0, -1);
  const typed = argv.at(-1) ?? '';
  const command = own(COMMANDS, name);
  const all = command
    ? await offered(await invocation.project(), command, before, typed).catch(() => [])
    : Object.keys(argv.length > 1 ? {} : COMMANDS);
  return all.filter((word) => word.startsWith(typed));
}
