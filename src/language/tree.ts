import type { At } from './syntax.ts';

export interface Scalar {
  kind: 'scalar';
  at: At;
  end: At;
  /** As written, less its quotes, escapes and folding: `1.10` and `007` stay what they are. */
  text: string;
  value: string | number | boolean | null;
  /** The text is the very characters that stand before `end`. */
  verbatim?: boolean;
}

interface List {
  kind: 'list';
  at: At;
  items: Node[];
}

export interface Entry {
  key: string;
  keyAt: At;
  keyEnd: At;
  value: Node;
}

export interface Mapping {
  kind: 'mapping';
  at: At;
  entries: Entry[];
}

/** YAML that has no meaning as data. It is a fault only where it is read. */
export interface Foreign {
  kind: 'foreign';
  at: At;
  message: string;
  hint: string;
}

/** An alias is the very node that its anchor names. */
export type Node = Scalar | List | Mapping | Foreign;

export function isNull(node: Node): boolean {
  return node.kind === 'scalar' && node.value === null;
}

export function childOf(node: Node | undefined, key: string): Node | undefined {
  if (node?.kind !== 'mapping') return undefined;
  for (let index = 0; index < node.entries.length; index++) {
    const entry = node.entries[index] as Entry;
    if (entry.key === key) return entry.value;
  }
  return undefined;
}

/** Where the value of each key stands, and under `whole` the mapping itself. */
export function positionsIn<K extends string>(
  { at, entries }: Mapping,
  whole: K,
): Record<K, At> & Partial<Record<string, At>> {
  const positions: Record<string, At> = {};
  for (const { key, value } of entries) positions[key] = value.at;
  positions[whole] = at;
  return positions;
}

/** Quotes a user's word in a message, on one short line. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
}

export function describe(node: Node): string {
  if (node.kind !== 'scalar') return `a ${node.kind}`;
  if (typeof node.value === 'string') return `the text ${quote(node.value)}`;
  return node.text === '' ? 'empty' : node.text.slice(0, 60);
}
