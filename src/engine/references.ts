import { HeddleError } from '../program/errors.ts';
import type { Source } from '../program/program.ts';
import { asText, type Reference, referenceText, type Template } from '../program/template.ts';
import { isObject, type Json, own } from '../schema/json.ts';
import type { Place } from './run.ts';

/** Gives `undefined` for a value that is not there. */
export type Reader = (reference: Reference) => Json | undefined | Promise<Json | undefined>;

/** A value that is not there. Whoever may do without it catches this. */
export class Unavailable extends HeddleError {
  readonly detail: string;

  constructor(detail: string, message?: string) {
    const fix = 'Make sure that it is set on every path to here, or bind it with "required: false".';
    super('RUN-003', message ?? `${detail} has no value here. ${fix}`);
    this.detail = detail;
  }
}

export function fieldAt(value: Json | undefined, fields: string[]): Json | undefined {
  let inner = value;
  for (const field of fields) {
    if (Array.isArray(inner)) inner = /^\d+$/.test(field) ? inner[Number(field)] : undefined;
    else inner = isObject(inner) ? own(inner, field) : undefined;
  }
  return inner;
}

/** What a reference means at a place, without running anything. */
export function lookUp(place: Place, [root, ...fields]: Reference): Json | undefined {
  const { start } = place.run.state;
  const { inputs, values } = place.frame.state;
  if (Object.hasOwn(place.locals, root)) return fieldAt(place.locals[root], fields);
  if (root === 'task') return fieldAt(start.task, fields);
  if (root === 'input') return fieldAt(inputs, fields);
  if (root === 'run')
    return fieldAt(fields[0] === 'dir' ? { dir: place.run.host.workspace.runDir } : { id: start.run }, fields);
  const step = own(values, root);
  const section = fields.length === 1 ? own(step?.fields, fields[0] as string) : undefined;
  return section ?? fieldAt(step?.value, fields);
}

/** In one pass: what is put in is never scanned. Without `missing`, a value that is not there is an error. */
export async function render(template: Template, read: Reader, missing?: (detail: string) => string): Promise<string> {
  let text = '';
  for (const part of template) {
    const value = typeof part === 'string' ? part : await read(part);
    if (value !== undefined) text += asText(value);
    else if (missing) text += missing(referenceText(part as Reference));
    else throw new Unavailable(referenceText(part as Reference));
  }
  return text;
}

export async function renderAll(templates: Template[], read: Reader): Promise<string[]> {
  const texts: string[] = [];
  for (const template of templates) texts.push(await render(template, read));
  return texts;
}

function latestFirst(place: Place, references: Reference[]): Reference[] {
  const ranAt = ([root]: Reference): number => own(place.frame.state.values, root)?.seq ?? -Number.MAX_VALUE;
  return references.length === 1 ? references : references.toSorted((a, b) => ranAt(b) - ranAt(a));
}

/** An optional input that the caller left out. */
function isLeftOut({ frame }: Place, [root, name = '']: Reference): boolean {
  return root === 'input' && !Object.hasOwn(frame.state.inputs, name);
}

/** The value of a source, which for a command is its argv. Throws `Unavailable`. */
export async function valueOf(place: Place, source: Source, read: Reader): Promise<Json> {
  switch (source.kind) {
    case 'value':
      return source.value;
    case 'text':
      return render(source.template, read);
    case 'exec':
      return renderAll(source.argv, read);
    case 'list': {
      const items: Json[] = [];
      for (const item of source.items) items.push(await valueOf(place, item, read));
      return items;
    }
    case 'object': {
      const entries: [string, Json][] = [];
      for (const [key, item] of source.entries) entries.push([key, await valueOf(place, item, read)]);
      return Object.fromEntries(entries);
    }
    case 'ref':
      for (const reference of latestFirst(place, source.refs)) {
        const value = await read(reference);
        if (value !== undefined) return value;
      }
      if (source.refs.some((reference) => isLeftOut(place, reference))) return null;
      throw new Unavailable(source.refs.map(referenceText).join(' or '));
  }
}
