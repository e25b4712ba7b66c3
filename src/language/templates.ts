import type { Reference, Template } from '../program/template.ts';
import { mismatch, type Read, type Reading, refine, refuse, shaped } from './reader.ts';
import { lazyPattern, NAME, text } from './scalars.ts';
import type { Mention } from './syntax.ts';
import type { Scalar } from './tree.ts';

const ASCII_REFERENCE = /^[\w-]+(?:\.[\w-]+)*$/;
const wholeReference = lazyPattern(String.raw`^${NAME}(?:\.${NAME})*$`);

function isReference(path: string): boolean {
  return ASCII_REFERENCE.test(path) || (/[^\0-\x7f]/.test(path) && wholeReference().test(path));
}

function partsOf(path: string): Reference {
  return path.includes('.') ? (path.split('.') as Reference) : [path];
}

/** `{{ path }}`, which may have a `$` before it, or with no path `\{{`. */
interface Mark {
  start: number;
  end: number;
  path?: string;
}

const BRACED = /\{\{[^{}]*\}\}/y;

function markIn(text: string, from: number): Mark | undefined {
  for (let open = text.indexOf('{{', from); open >= 0; open = text.indexOf('{{', open + 1)) {
    const before = open > from ? text[open - 1] : '';
    if (before === '\\') return { start: open - 1, end: open + 2, path: undefined };
    BRACED.lastIndex = open;
    if (!BRACED.test(text)) continue;
    const end = BRACED.lastIndex;
    const path = text.slice(open + 2, end - 2).trim();
    if (isReference(path)) return { start: before === '$' ? open - 1 : open, end, path };
  }
  return undefined;
}

function referenceOf(text: string, { start, path }: Mark, inArgs: boolean): Reference | undefined {
  if (path === undefined) return undefined;
  if (text[start] !== '$') return partsOf(path);
  return inArgs && path.startsWith('inputs.') ? ['input', ...partsOf(path).slice(1)] : undefined;
}

/** Splits a scalar into text and references. Only in a call's `args` is `${{ inputs.X }}` a reference. */
export function splitTemplate(node: Scalar, place: Mention['place'], reading: Reading, inArgs = false): Template {
  const { text } = node;
  let mark = markIn(text, 0);
  if (!mark) return text === '' ? [] : [text];
  // Escapes and folding shift the offsets, so the marks are found again in the source, where they come in order.
  const source = node.verbatim ? undefined : reading.text.slice(node.at, node.end);
  const origin = source === undefined ? node.end - text.length : node.at;
  let writtenTo = 0;
  const parts: Template = [];
  let plain = '';
  let from = 0;
  for (; mark; mark = markIn(text, from)) {
    const written = source === undefined ? mark : markIn(source, writtenTo);
    writtenTo = written?.end ?? Infinity;
    const reference = referenceOf(text, mark, inArgs);
    plain += text.slice(from, mark.start);
    from = mark.end;
    if (reference) {
      if (plain !== '') parts.push(plain);
      parts.push(reference);
      reading.mentions.push({ reference, at: written ? origin + written.start : node.at, place });
      plain = '';
    } else plain += text.slice(mark.start, from).replace('\\', '');
  }
  plain += text.slice(from);
  if (plain !== '') parts.push(plain);
  // The copy has no spare room.
  return parts.slice();
}

export function template(place: Mention['place'], read: Read<string> = text): Read<Template> {
  return refine(read, (_, node, _label, reading) => splitTemplate(node as Scalar, place, reading));
}

/** A program's name, as written. A reference in it is noted, for the checker to refuse. */
export function programName(read: Read<string>): Read<string> {
  return refine(template('command', read), (_, node) => (node as Scalar).text);
}

export function isTemplated(target: string): boolean {
  return target.includes('{{');
}

/** For text that nothing is put into, where a reference would be taken for a part of it. */
export function fixed(read: Read<string>): Read<string> {
  return refine(read, (value, node, label, reading) =>
    isTemplated(value)
      ? refuse(reading, node.at, `${label} cannot hold a reference.`, 'Write the value itself.')
      : value,
  );
}

export function reference(place: Mention['place'], hint: string): Read<Reference> {
  return shaped(text.shape, (node, label, reading) => {
    const written = node.kind === 'scalar' && node.value !== null ? node.text : '';
    if (!isReference(written)) {
      const advice = isTemplated(written) ? 'Write the reference without braces, as in input.NAME.' : hint;
      return mismatch(reading, node, label, 'a reference', advice);
    }
    const parts = partsOf(written);
    reading.mentions.push({ reference: parts, at: node.at, place });
    return parts;
  });
}

/** Takes the references that `read` comes across, so that they are not counted as the enclosing step's. */
export function claiming<T>(read: Read<T>): Read<{ value: T; mentions: Mention[] }> {
  return shaped(read.shape, (node, label, reading) => {
    const before = reading.mentions.length;
    const value = read(node, label, reading);
    const mentions = reading.mentions.splice(before);
    return value === undefined ? undefined : { value, mentions };
  });
}
