import type { BindingSyntax, Located, Mention, StepSyntax, WorkflowSyntax } from '../language/syntax.ts';
import { parseWorkflow } from '../language/workflow.ts';
import type { Reference } from '../program/template.ts';
import type { NameKind } from '../project/workflows/draft.ts';
import type { OpenFile, Span } from './open-file.ts';

/** One place where a name is written. A branch's name is `STEP.BRANCH`. */
export interface Occurrence extends Span {
  kind: NameKind | 'step' | 'input' | 'value';
  name: string;
  declares?: boolean;
  /** The reference up to this part of it. */
  reference?: Reference;
}

/** A node starts at its quote or its braces, so the word is looked for just after that. */
function spanOf(text: string, at: number | undefined, word: string): Span[] {
  const offset = at === undefined ? -1 : text.slice(at, at + word.length + 80).indexOf(word);
  return offset < 0 ? [] : [{ start: (at as number) + offset, end: (at as number) + offset + word.length }];
}

/** `items` are the names of the items around it, which hide steps of the same name. */
function ofMention(text: string, { reference, at }: Mention, items: string[], steps: Set<string>): Occurrence[] {
  const [whole] = spanOf(text, at, reference.join('.'));
  let start = whole?.start ?? 0;
  return (whole ? reference : []).map((part, index) => {
    const upTo = reference.slice(0, index + 1) as Reference;
    const span = { start, end: start + part.length, reference: upTo };
    start = span.end + 1;
    const name = upTo.join('.');
    if (reference[0] === 'input' && index === 1) return { ...span, kind: 'input', name: part };
    return { ...span, kind: steps.has(name) && !items.includes(reference[0]) ? 'step' : 'value', name };
  });
}

function namedIn(step: StepSyntax): [Occurrence['kind'], Located<unknown> | undefined][] {
  const skills = step.kind === 'agent' || step.kind === 'call' ? step.skills : undefined;
  const each = (kind: Occurrence['kind'], names: Located<string>[] = []): ReturnType<typeof namedIn> =>
    names.map((name) => [kind, name]);
  const named: ReturnType<typeof namedIn> = [
    ['step', { value: step.next, at: step.at.next ?? 0 }],
    ...step.conditions.map(({ next, nextAt }): ['step', Located<unknown>] => ['step', { value: next, at: nextAt }]),
    ...each('skill', skills && [...skills.inject, ...skills.discover]),
  ];
  if (step.kind === 'call') named.push(['workflow', step.target]);
  if (step.kind === 'tool') named.push(['tool', step.tool]);
  if (step.kind !== 'agent') return named;
  return [
    ...named,
    ['agent', step.role],
    ['step', step.continues],
    ...each('tool', step.tools),
    ...each('workflow', step.workflows),
  ];
}

interface Placed {
  step: StepSyntax;
  name: string;
  /** The names of the items that it runs for. */
  items: string[];
}

/** Every step, with the branches and bodies inside it. */
export function placed(steps: StepSyntax[], prefix = '', items: string[] = []): Placed[] {
  return steps.flatMap((step) => {
    const own = { step, name: prefix + step.name, items };
    if (step.kind === 'parallel') return [own, ...placed(step.branches, `${own.name}.`, items)];
    return step.kind === 'for_each' ? [own, ...placed([step.body], prefix, [...items, step.as])] : [own];
  });
}

export function syntaxOf(text: string): WorkflowSyntax | undefined {
  return parseWorkflow({ file: '', text }).syntax;
}

function ofTest(text: string): Occurrence[] {
  const found = /(?<=^workflow: *["']?)[^\s"'#]+/m.exec(text);
  return found ? [{ kind: 'workflow', name: found[0], start: found.index, end: found.index + found[0].length }] : [];
}

/** Each name in a file, once however many aliases repeat it. */
export function symbolsOf({ kind: fileKind, document }: OpenFile): Occurrence[] {
  const text = document.getText();
  if (fileKind !== 'workflow') return fileKind === 'test' ? ofTest(text) : [];
  const syntax = syntaxOf(text);
  const all = placed(syntax?.steps ?? []);
  const steps = new Set(all.map(({ name }) => name));
  const mentioned = (mentions: Mention[], bindings: BindingSyntax[], items: string[]): Occurrence[] =>
    [...mentions, ...bindings.flatMap((one) => one.mentions)].flatMap((one) => ofMention(text, one, items, steps));
  const found: Occurrence[] = [
    ...(syntax?.inputs ?? []).flatMap(({ name, at }): Occurrence[] => {
      const key = /^\{?\s*name:/.exec(text.slice(at, at + 20))?.[0].length ?? 0;
      const [span = { start: at, end: at }] = spanOf(text, at + key, name);
      return [{ ...span, kind: 'input', name, declares: true }];
    }),
    ...mentioned([], syntax?.outputs ?? [], []),
    ...all.flatMap(({ step, name, items }) => [
      ...spanOf(text, step.at.name, step.name).map(
        (span): Occurrence => ({ ...span, kind: 'step', name, declares: true }),
      ),
      ...namedIn(step).flatMap(([kind, { value, at } = { value: null, at: 0 }]) =>
        typeof value === 'string' ? spanOf(text, at, value).map((span) => ({ ...span, kind, name: value })) : [],
      ),
      ...mentioned(step.mentions, step.inputs, items),
    ]),
  ];
  return [...new Map(found.map((one) => [one.start, one])).values()];
}

export function symbolAt(symbols: Occurrence[], at: number): Occurrence | undefined {
  return symbols.find(({ start, end }) => start <= at && at <= end);
}
