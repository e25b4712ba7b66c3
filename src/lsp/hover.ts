import type { Hover } from 'vscode-languageserver';
import type { Contract } from '../program/contract.ts';
import type { Reference } from '../program/template.ts';
import type { Definition } from '../project/workflows/draft.ts';
import { own, type Schema } from '../schema/json.ts';
import { describeType } from '../schema/shape.ts';
import { cursorAt } from './cursor.ts';
import { descriptionOf, propertiesOf, shapesAt } from './grammar.ts';
import { fieldOffers } from './offers.ts';
import { type OpenFile, rangeOf } from './open-file.ts';
import { type Occurrence, symbolAt, symbolsOf } from './symbols.ts';

/** Descriptions come from files that anyone may have written, so none becomes a link or an image. */
function plain(text: string): string {
  return text
    .trim()
    .replace(/\s+/g, ' ')
    .replace(/[\\`*_[\]<>&#|~]/g, '\\$&');
}

function fieldLines(title: string, schema: Schema | undefined): string[] {
  const required = Array.isArray(schema?.required) ? schema.required : [];
  const lines = fieldOffers(schema).map(({ label, detail, documentation }) => {
    const notes = `${detail}${required.includes(label) ? '' : ', optional'}${documentation ? `. ${documentation}` : ''}`;
    return `- **${plain(label)}**: ${plain(notes)}`;
  });
  return lines.length > 0 ? [`${title}:\n${lines.join('\n')}`] : [];
}

function contractLines({ results, errors, effects, bounds, guarantees }: Contract): string[] {
  const granted = Object.entries(effects).flatMap(([key, grant]) =>
    grant === true ? key : grant && grant.length > 0 ? `${key} ${grant.join(' ')}` : [],
  );
  const rows = {
    Results: results,
    Errors: errors,
    Effects: granted,
    'Worst case': Object.entries(bounds).map(
      ([key, bound]) => `${key.replace('_', ' ')} ${bound ?? 'as the budget allows'}`,
    ),
    Guarantees: Object.entries(guarantees).flatMap(([key, holds]) => (holds ? key.replaceAll('_', ' ') : [])),
  };
  return Object.entries(rows).map(([title, words]) => `${title}: ${plain(words.join(', ')) || 'none'}`);
}

function definitionLines({ description, inputs, outputs, contract }: Definition): string[] {
  return [
    plain(description),
    ...fieldLines('Inputs', inputs),
    ...fieldLines('Outputs', outputs),
    ...(contract ? contractLines(contract) : []),
  ];
}

async function symbolLines(file: OpenFile, { kind, name, start, reference }: Occurrence): Promise<string[]> {
  const draft = await file.draft();
  if (kind !== 'step' && kind !== 'input' && kind !== 'value') {
    const definition = await draft.lookUp(kind, name);
    return definition ? [`${kind} **${plain(name)}**`, ...definitionLines(definition)] : [];
  }
  const parts = reference ?? ((kind === 'input' ? ['input', name] : name.split('.')) as Reference);
  const type = (await draft.check()).typeAt(start, parts);
  if (!type) return [];
  const title = `${kind === 'step' ? 'step ' : ''}**${plain(parts.join('.'))}**: ${plain(describeType(type))}`;
  return [title, plain(descriptionOf(type) ?? ''), ...fieldLines('Fields', type)];
}

/** The key `steps` shows the contract of the workflow itself. */
async function keyLines(file: OpenFile, at: number): Promise<string[]> {
  const cursor = cursorAt(file.document.getText(), at);
  if (!cursor?.inKey || file.kind === 'script') return [];
  const key = cursor.before + cursor.after;
  const meanings = shapesAt(file.kind, cursor.keys).flatMap(
    (shape) => descriptionOf(own(propertiesOf(shape), key)) ?? [],
  );
  const description = meanings[0] ?? '';
  const isWhole = file.kind === 'workflow' && key === 'steps' && cursor.keys.length === 0;
  const contract = isWhole ? (await (await file.draft()).check()).contract : undefined;
  return definitionLines({ description, contract, inputs: contract?.inputs, outputs: contract?.outputs });
}

export async function hoverAt(file: OpenFile, at: number): Promise<Hover | null> {
  const symbol = symbolAt(symbolsOf(file), at);
  const value = (await (symbol ? symbolLines(file, symbol) : keyLines(file, at))).filter(Boolean).join('\n\n');
  return value ? { contents: { kind: 'markdown', value }, range: symbol && rangeOf(file, symbol) } : null;
}
