import { clip } from '../../program/template.ts';
import { CODE, QUOTING, rangesOf } from './ranges.ts';

/** GitHub refuses a comment of more than 65,536 characters. The rest is for markers. */
export const LONGEST_COMMENT = 62_000;
const ZERO_WIDTH_SPACE = '\u200b';
/** The first part passes over a link, where GitHub sees no mention. An entity is read as the sign itself. */
const MENTION =
  /(?<=^|[\s(])https?:\/\/[a-z\d.-]+\/[a-z\d./%@-]*|(?<![a-z\d])(@|&#0*64;?|&#x0*40;?|&commat;)(?![\s\u200b;])/gi;

/** Rewrites the parts of a text that are, and that are not, inside Markdown of these types. */
function rewrite(text: string, types: string[], change: (part: string, isInside: boolean) => string): string {
  let [done, from] = ['', 0];
  for (const [start, end] of rangesOf(text, types)) {
    done += change(text.slice(from, start), false) + change(text.slice(start, end), true);
    from = end;
  }
  return done + change(text.slice(from), false);
}

/** What a person says in their own voice: all that is quoted or code is blanked, and each character keeps its place. */
export function ownWords(text: string): string {
  const blank = (part: string): string => part.replace(/[^\n]/g, '~');
  const words = rewrite(text, QUOTING, (part, isInside) => (isInside ? blank(part) : part));
  // A tag opens a quotation that goes on past the blank line where Markdown ends its block.
  const tags = rewrite(text, CODE, (part, isInside) => (isInside ? blank(part) : part));
  const quoted = tags.replace(/<(blockquote|pre|code)\b[^]*?(<\/\1|$)/gi, blank);
  return words.replace(/[^]/g, (character, at: number) => (quoted[at] === '~' ? '~' : character));
}

/** It reads the same, but notifies nobody and hides nothing in an HTML comment. Code stays as it is. */
export function inert(text: string): string {
  if (!/@|&#|&commat|<!--/i.test(text)) return text;
  const disarm = (part: string): string =>
    part
      .replace(MENTION, (found, sign) => (sign ? found + ZERO_WIDTH_SPACE : found))
      .replaceAll('<!--', `<${ZERO_WIDTH_SPACE}!--`);
  return rewrite(text, CODE, (part, isCode) => (isCode ? part : disarm(part)));
}

function ticksFor(text: string, least: number): string {
  return '`'.repeat([...text.matchAll(/`+/g)].reduce((most, [run]) => Math.max(most, run.length + 1), least));
}

export function code(text: string): string {
  const line = text.replace(/\s+/g, ' ');
  const [ticks, pad] = [ticksFor(line, 1), line.includes('`') ? ' ' : ''];
  return `${ticks}${pad}${line}${pad}${ticks}`;
}

export function fenced(text: string, language = 'text'): string {
  const ticks = ticksFor(text, 3);
  return `${ticks}${language}\n${text.trimEnd()}\n${ticks}`;
}

export function collapsed(summary: string, body: string): string {
  return `<details><summary>${summary}</summary>\n\n${body}\n\n</details>`;
}

/** An inert comment. `compose` passes each text that may be long through `cut`, which keeps its head and its tail. */
export function fitted(compose: (cut: (text: string) => string) => string): string {
  for (let room = LONGEST_COMMENT - 2000; ; room = Math.floor(room * 0.6)) {
    const draft = compose((text) => clip(text, room));
    const body = draft.length <= LONGEST_COMMENT ? inert(draft) : draft;
    if (body.length <= LONGEST_COMMENT) return body;
    if (room < 100) return inert(clip(draft, LONGEST_COMMENT / 3));
  }
}
