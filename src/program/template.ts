import type { Json } from '../schema/json.ts';
import { headOf } from './head.ts';

/** `input.target` is `['input', 'target']`. */
export type Reference = [root: string, ...fields: string[]];

/** References start with these, so nothing else may have such a name. */
export const RESERVED_NAMES = new Set(['input', 'task', 'run']);

/** Text and references, split once at parse time, so that what is put in is never scanned. */
export type Template = (string | Reference)[];

export function referenceText(reference: Reference): string {
  return reference.join('.');
}

export function referencesIn(template: Template): Reference[] {
  return template.filter((part) => typeof part !== 'string');
}

/** Strings go into text as they are, other values as JSON. */
export function asText(value: Json): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

export function unavailable(detail: string): string {
  return `_(unavailable: ${detail})_`;
}

/** Keeps the head and the tail of a text that is longer than `limit`, and marks the cut. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const half = Math.floor(limit / 2);
  const head = headOf(text, half);
  const tail = text.slice(-half).replace(/^[\udc00-\udfff]/, '');
  return `${head}\n[… ${text.length - head.length - tail.length} characters left out …]\n${tail}`;
}

/** A person's words, as a working agent gets them. */
export function steeringText(words: string): string {
  return `The person who runs this workflow says:\n${words}`;
}
