import { CompletionItemKind } from 'vscode-languageserver';
import type { Reference } from '../program/template.ts';
import { describeType } from '../schema/shape.ts';
import type { Cursor } from './cursor.ts';
import { fieldOffers, type Offer, offer } from './offers.ts';
import type { OpenFile } from './open-file.ts';
import { placed, syntaxOf } from './symbols.ts';

/** The keys, joined by spaces, beneath which a bare value is a reference. */
const BARE = /(^outputs|(steps|parallel) - inputs) \S+( ref( -)?)?$| for_each items$/;

/** The parts before the last dot of the reference that is being typed, if one is. */
export function referenceAt({ keys, before, inKey }: Cursor): string[] | undefined {
  const braced = /(?<![$\\])\{\{\s*([^\s{}]*)$/.exec(before)?.[1];
  const typed = braced ?? (BARE.test(keys.join(' ')) ? before : undefined);
  return inKey ? undefined : typed?.split('.').slice(0, -1);
}

export async function referenceOffers(file: OpenFile, cursor: Cursor, at: number, parts: string[]): Promise<Offer[]> {
  const { steps = [], inputs = [] } = syntaxOf(cursor.text) ?? {};
  const { Variable, Field } = CompletionItemKind;
  if (parts.join() === 'run') return offer(['id', 'dir'], Field, 'string');
  if (parts.join() === 'input') {
    return inputs.map(({ name, schema, description }) => ({
      label: name,
      kind: Field,
      detail: describeType(schema),
      documentation: description,
    }));
  }
  if (parts.length === 0) {
    const here = cursor.keys[0] === 'steps' ? placed(steps).findLast(({ step }) => step.at.step <= at) : undefined;
    const bound = cursor.before.includes('{{') ? (here?.step.inputs ?? []) : [];
    return [
      ...steps.map(({ name, kind }) => ({ label: name, kind: Variable, detail: `${kind} step` })),
      ...offer(here?.items ?? [], Variable, 'the item'),
      ...offer(
        bound.map(({ name }) => name),
        Variable,
        'an input of this step',
      ),
      ...offer([...(inputs.length > 0 ? ['input'] : []), 'task', 'run'], Variable),
    ];
  }
  const step = parts.length === 1 ? steps.find(({ name }) => name === parts[0]) : undefined;
  const sections = (step?.kind === 'agent' && step.output) || [];
  const checked = await (await file.draft(cursor.text)).check();
  return [
    ...offer(
      sections.map(({ name }) => name),
      Field,
      'section',
    ),
    ...fieldOffers(checked.typeAt(at, parts as Reference)),
  ];
}
