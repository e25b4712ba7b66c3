import { relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { LSPErrorCodes, ResponseError, type TextEdit, type WorkspaceEdit } from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { parseData } from '../language/data.ts';
import { NAME } from '../language/scalars.ts';
import type { BindingSyntax, WorkflowSyntax } from '../language/syntax.ts';
import { type Change, type OpenFile, rangeOf } from './open-file.ts';
import { changesToTest, type Renaming } from './rename-in-test.ts';
import { type Occurrence, placed, symbolAt, symbolsOf, syntaxOf } from './symbols.ts';

function refuse(message: string): never {
  throw new ResponseError(LSPErrorCodes.RequestFailed, message);
}

export function stepAt(file: OpenFile, at: number): Occurrence {
  const symbol = symbolAt(symbolsOf(file), at);
  return symbol?.kind === 'step' ? symbol : refuse('Only a step can be renamed, in a file that has no YAML error.');
}

/** The bindings whose names something else depends on: callers, a callee or an expression. */
function boundByName({ steps, outputs }: WorkflowSyntax): { at?: number; bindings: BindingSyntax[] }[] {
  const named = placed(steps).filter(({ step }) => step.when !== undefined || /^(call|tool|decide)$/.test(step.kind));
  return [{ bindings: outputs }, ...named.map(({ step }) => ({ at: step.at.inputs, bindings: step.inputs }))];
}

/** In a list, a binding is named after its reference. It keeps its name when the list is written as a mapping. */
function asMapping(text: string, start: number, entries: BindingSyntax[]): Change[] {
  const keys = entries.map(({ at, name }) => ({ start: at, end: at, text: `${name}: ` }));
  const over = (at: number, character: string): Change => ({ start: at, end: at + 1, text: character });
  if (text[start] === '-') return [...entries.map(({ at }) => over(text.lastIndexOf('-', at - 1), ' ')), ...keys];
  const last = (entries.at(-1) as BindingSyntax).at;
  return [over(start, '{'), ...keys, over(last + (/^(?:#.*|[^\]#])*/.exec(text.slice(last))?.[0].length ?? 0), '}')];
}

function keptNames(text: string, syntax: WorkflowSyntax, step: string): Change[] {
  const changes = boundByName(syntax).flatMap(({ at = syntax.at.outputs, bindings }) => {
    if (at === undefined || !/[[-]/.test(text[at] ?? '')) return [];
    // A call's `args` are among its bindings, and stand after a key.
    const entries = bindings.filter((one) => one.at > at && /[[,-]\s*(#[^\n]*\n\s*)*$/.test(text.slice(at, one.at)));
    return entries.some(({ mentions }) => mentions[0]?.reference.join('.') === step)
      ? asMapping(text, at, entries)
      : [];
  });
  return [...new Map(changes.map((change) => [`${change.start} ${change.end}`, change])).values()];
}

async function errorsIn(file: OpenFile, text: string): Promise<string[]> {
  const { diagnostics } = await (await file.draft(text)).check();
  return diagnostics.filter(({ severity }) => severity === 'error').map(({ message }) => message);
}

function editsOf(file: Pick<OpenFile, 'document'>, changes: Change[]): TextEdit[] {
  return changes.map((change) => ({ range: rangeOf(file, change), newText: change.text }));
}

async function editsToTests(file: OpenFile, open: OpenFile[], renaming: Renaming): Promise<Record<string, TextEdit[]>> {
  const edits: Record<string, TextEdit[]> = {};
  for (const test of await (await file.draft()).tests()) {
    const document =
      open.find(({ path }) => path === test.path)?.document ??
      TextDocument.create(pathToFileURL(test.path).href, 'yaml', 0, test.text);
    const changes =
      changesToTest(test, renaming) ??
      refuse(`In ${relative(file.root, test.path)}, the key "${renaming.to}" would then stand for two steps.`);
    if (changes.length > 0) edits[document.uri] = editsOf({ document }, changes);
  }
  return edits;
}

/** The workflow keeps its meaning and its outputs' names. A rename that would add an error is refused. */
export async function renameAt(file: OpenFile, at: number, name: string, open: OpenFile[]): Promise<WorkspaceEdit> {
  const text = file.document.getText();
  const step = stepAt(file, at);
  const isName = new RegExp(`^${NAME}$`, 'u').test(name) && parseData({ file: '', text: name }).value === name;
  if (!isName) refuse('Use letters, digits, "_" and "-", and no word that YAML reads as a number, a boolean or null.');
  const syntax = syntaxOf(text) as WorkflowSyntax;
  const hides = ({ step: { inputs, mentions }, items }: ReturnType<typeof placed>[number]): boolean =>
    items.includes(name) ||
    (inputs.some((one) => one.name === name) && mentions.some(({ reference }) => reference[0] === name));
  if (placed(syntax.steps).some(hides)) refuse(`"${name}" already stands for something else in this workflow.`);
  const uses = symbolsOf(file).filter((one) => one.kind === 'step' && one.name === step.name);
  const changes = [
    ...keptNames(text, syntax, step.name),
    ...uses.map(({ start, end }) => ({ start, end, text: name })),
  ];
  const edits = editsOf(file, changes);
  const [before, after] = [
    await errorsIn(file, text),
    await errorsIn(file, TextDocument.applyEdits(file.document, edits)),
  ];
  if (after.length > before.length)
    refuse(`That would break the workflow. ${after.find((one) => !before.includes(one))}`);
  return {
    changes: { [file.document.uri]: edits, ...(await editsToTests(file, open, { step: step.name, to: name })) },
  };
}
