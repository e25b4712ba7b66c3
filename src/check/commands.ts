import { NONE } from '../language/objects.ts';
import type { At, BindingSyntax, StepSyntax } from '../language/syntax.ts';
import type { Hook, Source } from '../program/program.ts';
import type { Template } from '../program/template.ts';
import type { Body } from './body.ts';
import { isCommandInput } from './references.ts';
import { type Command, type Node, positionOf } from './unit.ts';

function takesCommand({ callee }: Node, name: string): boolean {
  return callee?.summary?.workflow.inputs.some((input) => input.name === name && input.kind === 'exec') ?? false;
}

function wordOf(source: Source): Template {
  if (source.kind === 'text') return source.template;
  if (source.kind === 'ref') return source.refs.slice(0, 1);
  return source.kind === 'value' && typeof source.value === 'string' ? [source.value] : [];
}

/** A list in `args` is a command too, where the callee takes one. */
export function argvOf(source: Source): Template[] | undefined {
  if (source.kind === 'exec') return source.argv;
  if (source.kind === 'list') return source.items.map(wordOf);
  const words = source.kind === 'value' ? source.value : undefined;
  return Array.isArray(words) ? words.map((value) => wordOf({ kind: 'value', value })) : undefined;
}

function boundCommand(node: Node, { name, source, at }: BindingSyntax): Command | undefined {
  const passedOn = takesCommand(node, name);
  const argv = passedOn || source.kind === 'exec' ? argvOf(source) : undefined;
  return argv && { argv, at, passedOn, trusted: source.kind === 'exec' && source.trusted };
}

function boundCommands(node: Node): Command[] {
  return node.step.inputs.map((binding) => boundCommand(node, binding)).filter((one) => one !== undefined);
}

function hookCommands(hooks: Hook[], at: At): Command[] {
  return hooks.map(({ path, args, trusted }) => ({ argv: [[path], ...args], at, trusted }));
}

function ownCommands(step: StepSyntax): Command[] {
  if (step.kind === 'script') {
    const { command, args, stdin, trusted, at } = step;
    return [{ argv: args.toSpliced(0, 0, [command]), at: at.script ?? at.step, stdin, trusted }];
  }
  if (step.kind !== 'agent' || step.preHooks.length + step.postHooks.length === 0) return NONE;
  return [
    ...hookCommands(step.preHooks, positionOf(step, 'pre_hook')),
    ...hookCommands(step.postHooks, positionOf(step, 'post_hook')),
  ];
}

/** The callee has to be done, since its inputs tell which arguments are commands. */
export function commandsOf(node: Node): Command[] {
  const bound = node.step.inputs.length > 0 ? boundCommands(node) : NONE;
  const own = ownCommands(node.step);
  return bound.length === 0 ? own : bound.concat(own);
}

/** A word's text, if no reference is in it. */
export function literal(word: Template | undefined): string | undefined {
  if (word?.length === 1) return typeof word[0] === 'string' ? word[0] : undefined;
  return word?.every((part) => typeof part === 'string') ? word.join('') : undefined;
}

/** The workflow's `exec` inputs that run at this step, and not further down. */
export function consumedInputs(body: Body, node: Node): number {
  if (!body.takesCommands) return 0;
  const { inputs, mentions } = node.step;
  const read = inputs.filter(({ name, source }) => source.kind !== 'ref' || !takesCommand(node, name));
  const references = [...mentions, ...read.flatMap((binding) => binding.mentions)].map(({ reference }) => reference);
  return new Set(references.filter((reference) => isCommandInput(body, reference)).map(([, name]) => name)).size;
}

/** How many commands one attempt of the step itself starts. An agent's `shell` is not counted. */
export function commandCount(body: Body, node: Node): number {
  const written = node.commands.filter(({ passedOn }) => !passedOn).length;
  return written + consumedInputs(body, node) + (node.tool?.needs === 'exec' ? 1 : 0);
}
