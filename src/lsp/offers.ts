import { CompletionItemKind } from 'vscode-languageserver';
import { childOf, type Node } from '../language/tree.ts';
import type { Schema } from '../schema/json.ts';
import { describeType, fieldOf } from '../schema/shape.ts';
import { descriptionOf, propertiesOf } from './grammar.ts';

/** One thing that could be typed at the cursor. */
export interface Offer {
  label: string;
  kind: CompletionItemKind;
  detail?: string;
  documentation?: string;
  /** It is a key, so a colon follows it. */
  isKey?: boolean;
}

export function offer(labels: Iterable<string>, kind: CompletionItemKind, detail?: string): Offer[] {
  return Array.from(labels, (label) => ({ label, kind, detail }));
}

/** The fields of a value of this type, which may also be `null`. */
export function fieldOffers(schema: Schema | undefined): Offer[] {
  const parts = schema && Array.isArray(schema.anyOf) ? (schema.anyOf as Schema[]) : [schema];
  return parts.flatMap((part) =>
    Object.entries(propertiesOf(part)).map(([label, field]) => ({
      label,
      kind: CompletionItemKind.Field,
      detail: describeType((part && fieldOf(part, label)) ?? field),
      documentation: descriptionOf(field),
    })),
  );
}

export function textAt(node: Node | undefined, key: string): string | undefined {
  const child = childOf(node, key);
  return child?.kind === 'scalar' ? child.text : undefined;
}
