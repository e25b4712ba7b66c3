import type { Mapping, Node } from '../language/tree.ts';
import { parseYaml } from '../language/yaml/parse.ts';
import { DEFAULT_LIMITS } from '../program/settings.ts';

/** Put in at the cursor, so that an empty place has a node, and so that the parser itself says where the cursor is. */
export const MARK = 'heddlecursor';

const MOST_BLANKED = 8;
const CLOSERS: Record<string, string> = { '[': ']', '{': '}', '"': '"', "'": "'" };

export interface Cursor {
  /** The file with the mark in it, mended until it is YAML. Offsets before the cursor are as they were. */
  text: string;
  root: Node;
  /** The keys that lead to the cursor, with `-` for an entry of a list. */
  keys: string[];
  /** The mappings around the cursor, the innermost last. */
  around: Mapping[];
  /** It is in a key of the innermost mapping. */
  inKey: boolean;
  /** The text of its scalar, before it and after it. */
  before: string;
  after: string;
}

function find(node: Node, keys: string[], around: Mapping[]): Omit<Cursor, 'text' | 'root'> | undefined {
  const here = (text: string, inKey: boolean, mappings: Mapping[]): ReturnType<typeof find> => {
    const [before = '', after] = text.split(MARK);
    return after === undefined ? undefined : { keys, around: mappings, inKey, before, after };
  };
  if (node.kind === 'scalar') return here(node.text, false, around);
  for (const item of node.kind === 'list' ? node.items : []) {
    const found = find(item, [...keys, '-'], around);
    if (found) return found;
  }
  if (node.kind !== 'mapping') return undefined;
  const inside = [...around, node];
  for (const { key, value } of node.entries) {
    const found = here(key, true, inside) ?? find(value, [...keys, key], inside);
    if (found) return found;
  }
  return undefined;
}

/** What closes the brackets and the quote that are open at the end of a line. */
function closersOf(line: string): string {
  const open: string[] = [];
  for (const character of line) {
    const top = open.at(-1);
    if (character === top) open.pop();
    else if (top !== '"' && top !== "'" && CLOSERS[character]) open.push(CLOSERS[character]);
  }
  return open.reverse().join('');
}

function lineAround(text: string, at: number): [start: number, end: number] {
  return [text.slice(0, at).lastIndexOf('\n') + 1, at + text.slice(at).search(/[\r\n]|$/)];
}

/** Blanks out other half-typed lines, up to `most` of them. The parser may blame the line after the one at fault. */
function mended(given: string, most: number): Cursor | undefined {
  let text = given;
  for (let blanked = 0; ; blanked++) {
    const root = parseYaml(text, DEFAULT_LIMITS.max_file_mb);
    if (!Array.isArray(root)) {
      const found = find(root, [], []);
      return found && { ...found, text, root };
    }
    const [blamed] = lineAround(text, root[0]?.at ?? 0);
    const lines = [lineAround(text, text.slice(0, blamed).trimEnd().length), lineAround(text, blamed)];
    const suspects = lines.filter(([start, end]) => !text.slice(start, end).includes(MARK));
    const isHalfTyped = ([start, end]: [number, number]): boolean =>
      closersOf(text.slice(start, end)) !== '' || /^\s*[\w-]+\s*$/.test(text.slice(start, end));
    const [start, end] = suspects.find(isHalfTyped) ?? suspects.at(-1) ?? [];
    if (start === undefined || end === undefined || blanked === most) return undefined;
    text = text.slice(0, start) + ' '.repeat(end - start) + text.slice(end);
  }
}

/** Where an offset is in a file that may be half typed. There is none in a comment. */
export function cursorAt(text: string, at: number): Cursor | undefined {
  const [start, end] = lineAround(text, at);
  const [above, head, tail, below] = [
    text.slice(0, start),
    text.slice(start, at) + MARK,
    text.slice(at, end),
    text.slice(end),
  ];
  if (/^\s*#/.test(head) && !head.includes('{{')) return undefined;
  const isLoneWord = /^\s*\w[\w-]*\s*$/.test(head + tail);
  const lines = [...(isLoneWord ? [`${head}${tail.trimEnd()}:`] : []), head + tail, head + closersOf(head)];
  // What is below the cursor is given up last, since it may hold the steps that are to be offered.
  for (const [rest, most] of [
    [below, 0],
    [below, MOST_BLANKED],
    ['', MOST_BLANKED],
  ] as const) {
    for (const line of lines) {
      const cursor = mended(above + line + rest, most);
      if (cursor) return cursor;
    }
  }
  return undefined;
}
