import type { GraphNode } from './model.ts';

const LONGEST = 48;

/** One short line, with no control character that a terminal or an XML parser would act on. */
export function label(text: string): string {
  const characters = Array.from(text.replace(/[\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}\p{Bidi_Control}\s]+/gu, ' '));
  return characters.length > LONGEST ? `${characters.slice(0, LONGEST - 1).join('')}…` : characters.join('');
}

/** A node's second line. */
export function caption({ detail, gate }: GraphNode): string {
  return gate ? `${label(detail)} · gate ${gate}` : label(detail);
}
