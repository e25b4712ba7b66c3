import { type CompletionItem, CompletionItemKind } from 'vscode-languageserver';
import type { FileKind } from '../language/json-schemas.ts';
import { KINDS } from '../language/step-keys.ts';
import { isStray } from '../language/step-kinds.ts';
import { childOf, type Mapping } from '../language/tree.ts';
import { ENGINE_RESULTS } from '../program/routes.ts';
import type { Definition, NameKind } from '../project/workflows/draft.ts';
import { JSON_TYPES } from '../schema/keywords.ts';
import { type Cursor, cursorAt, MARK } from './cursor.ts';
import { descriptionOf, propertiesOf, shapesAt } from './grammar.ts';
import { fieldOffers, type Offer, offer, textAt } from './offers.ts';
import { type OpenFile, rangeOf } from './open-file.ts';
import { referenceAt, referenceOffers } from './references.ts';
import { syntaxOf } from './symbols.ts';

/** By the keys that lead to a value, joined by spaces. */
const NAMES: [RegExp, NameKind][] = [
  [/ - agent$/, 'agent'],
  [/(^| - | invoke )workflow$| workflows -$/, 'workflow'],
  [/ (invoke|calls -) tool$| tools -$/, 'tool'],
  [/ - skill( -)?( inject| discover)?( -)?$/, 'skill'],
];

/** What the innermost step, or a test, calls. */
async function calleeAt(file: OpenFile, { around, text }: Cursor): Promise<Definition | undefined> {
  const holder = around.at(file.kind === 'test' ? 0 : -2);
  const call = childOf(holder, 'invoke') ?? holder;
  const kind = childOf(call, 'tool') ? 'tool' : 'workflow';
  const name = textAt(call, kind);
  return name ? (await file.draft(text)).lookUp(kind, name) : undefined;
}

/** Once a step has its kind, the other kinds and their keys are no use to it. */
function fitsStep(key: string, step: Mapping | undefined): boolean {
  const kind = KINDS.find((one) => childOf(step, one));
  if (!kind) return true;
  const invoked = childOf(childOf(step, 'invoke'), 'tool') ? 'tool' : 'workflow';
  return !KINDS.some((one) => one === key) && !isStray(key, kind === 'invoke' ? invoked : kind);
}

async function keyOffers(file: OpenFile, kind: FileKind, cursor: Cursor): Promise<Offer[]> {
  const path = cursor.keys.join(' ');
  const mapping = cursor.inKey ? cursor.around.at(-1) : undefined;
  const isStep = kind === 'workflow' && /(^steps| parallel) -$/.test(path);
  const offers: Offer[] = shapesAt(kind, cursor.keys)
    .flatMap((shape) => Object.entries(propertiesOf(shape)))
    .filter(([label]) => !isStep || fitsStep(label, mapping))
    .map(([label, field]) => ({ label, kind: CompletionItemKind.Property, documentation: descriptionOf(field) }));
  if (/^args$| - (inputs|args)$| invoke args$/.test(path))
    offers.push(...fieldOffers((await calleeAt(file, cursor))?.inputs));
  if (path === 'expect outputs') offers.push(...fieldOffers((await calleeAt(file, cursor))?.outputs));
  if (path === 'answers' || path === 'decisions') {
    offers.push(...offer((await calleeAt(file, cursor))?.steps ?? [], CompletionItemKind.Variable));
  }
  return offers.filter(({ label }) => !childOf(mapping, label)).map((one) => ({ ...one, isKey: true }));
}

async function valueOffers(file: OpenFile, kind: FileKind, cursor: Cursor): Promise<Offer[]> {
  const path = cursor.keys.join(' ');
  const { Value, Variable, Module, Class } = CompletionItemKind;
  const named = NAMES.find(([pattern]) => pattern.test(path))?.[1];
  if (named) return offer((await file.draft(cursor.text)).names(named), Module, named);
  if (/ - (next|continue)$/.test(path)) {
    const steps = (syntaxOf(cursor.text)?.steps ?? []).map(({ name }) => name);
    return [...offer(steps, Variable, 'step'), ...offer(path.endsWith('next') ? ['null'] : [], Value, 'the end')];
  }
  if (path.endsWith(' on_result')) return offer(['approved', 'rejected', 'pass', ...ENGINE_RESULTS], Value);
  if (kind === 'workflow' && /^inputs - type$| - returns$|put schema$/.test(path)) {
    const types = childOf(cursor.root, 'types');
    const declared = types?.kind === 'mapping' ? types.entries.map(({ key }) => key) : [];
    return offer([...declared, ...JSON_TYPES, 'any'], Class, 'type');
  }
  const choices = shapesAt(kind, cursor.keys).flatMap((shape) =>
    shape.type === 'boolean' ? ['true', 'false'] : ((shape.enum as string[] | undefined) ?? []),
  );
  // The first key of an entry has no colon yet, so it reads as a value.
  return [...offer(choices, Value), ...(cursor.keys.at(-1) === '-' ? await keyOffers(file, kind, cursor) : [])];
}

export async function completionsAt(file: OpenFile, at: number): Promise<CompletionItem[]> {
  const { kind, document } = file;
  const cursor = kind === 'script' ? undefined : cursorAt(document.getText(), at);
  if (!cursor || kind === 'script') return [];
  const parts = kind === 'workflow' ? referenceAt(cursor) : undefined;
  const offers = await (parts
    ? referenceOffers(file, cursor, at, parts)
    : (cursor.inKey ? keyOffers : valueOffers)(file, kind, cursor));
  const typed = (parts ? /[^\s.{]*$/ : /\S*$/).exec(cursor.before)?.[0] ?? '';
  const rest = /^[\w\p{L}-]*/u.exec(cursor.after)?.[0] ?? '';
  const range = rangeOf(file, { start: at - typed.length, end: at + rest.length });
  const colon = document.getText()[at + rest.length] === ':' ? '' : ': ';
  const distinct = [...new Map(offers.toReversed().map((one) => [one.label, one])).values()].reverse();
  return distinct
    .filter(({ label }) => !label.includes(MARK))
    .map(({ isKey, ...item }, place) => ({
      ...item,
      sortText: String(place).padStart(5, '0'),
      textEdit: { range, newText: isKey ? item.label + colon : item.label },
    }));
}
