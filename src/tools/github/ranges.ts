import MarkdownIt, { type Token } from 'markdown-it';

// markdown-it takes linear time on hostile text, where other parsers take minutes. It gives only the lines of a block, so
// the place of a span is worked out here.

type Range = [start: number, end: number];

export const CODE = ['fence', 'code_block', 'code_inline'];
/** A person's comment has someone else's words in these. */
export const QUOTING = [...CODE, 'blockquote_open', 'html_block', 'html_inline'];

const starts = new WeakMap<Token, number>();
const parser = new MarkdownIt('commonmark', { maxNesting: 100 }).disable('emphasis');
parser.inline.State = class extends parser.inline.State {
  override push(...token: Parameters<InstanceType<typeof parser.inline.State>['push']>): Token {
    const pushed = super.push(...token);
    starts.set(pushed, this.pos);
    return pushed;
  }
};

function spanIn(content: string, token: Token): Range {
  const start = starts.get(token) ?? 0;
  if (token.type === 'html_inline') return [start, start + token.content.length];
  const closer = new RegExp(`(?<!\`)${token.markup}(?!\`)`, 'g');
  closer.lastIndex = start + token.markup.length;
  closer.test(content);
  return [start, closer.lastIndex];
}

/**
 * A paragraph's content is its lines less their indentation and their list or quotation marks. So the two have the same
 * `signs`, in the same order, and each span starts and ends with one.
 */
function spansOf({ content, children }: Token, lines: string, types: string[]): Range[] {
  const spans = children?.filter(({ type }) => types.includes(type)) ?? [];
  if (spans.length === 0) return [];
  const signs = types.includes('html_inline') ? /[`<>]/g : /`/g;
  const inLines = [...lines.matchAll(signs)];
  const places = new Map([...content.matchAll(signs)].map(({ index }, at) => [index, inLines[at]?.index ?? 0]));
  return spans
    .map((token) => spanIn(content, token))
    .map(([start, end]) => [places.get(start) ?? 0, (places.get(end - 1) ?? 0) + 1]);
}

/** Where a text has Markdown of these types, in order. One that lies inside another is left out. */
export function rangesOf(text: string, types: typeof CODE): Range[] {
  const lineStarts = [0, ...[...text.matchAll(/\r\n?|\n/g)].map(({ index, 0: ending }) => index + ending.length)];
  const ranges: Range[] = [];
  for (const token of parser.parse(text.replace(/^\uFEFF/, ' '), {})) {
    const [from = 0, to = 0] = token.map?.map((line) => lineStarts[line] ?? text.length) ?? [];
    if (!token.map || from < (ranges.at(-1)?.[1] ?? 0)) continue;
    if (types.includes(token.type)) ranges.push([from, to]);
    else
      for (const [start, end] of spansOf(token, text.slice(from, to), types)) ranges.push([from + start, from + end]);
  }
  return ranges;
}
