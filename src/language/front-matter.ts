import { isObject, type JsonObject } from '../schema/json.ts';
import { parseData } from './data.ts';

const FRONT_MATTER = /^---[ \t]*\n((?:[^]*?\n)??)---[ \t]*(?:\n|$)/;

/** `description: Use when: …` is not YAML, but it is an easy slip, and its meaning is plain. */
function lineByLine(block: string): JsonObject {
  const pairs = [...block.matchAll(/^([\w-]+):[ \t](.*)$/gm)];
  return Object.fromEntries(pairs.map(([, key = '', value = '']) => [key, value.trim()]));
}

/** The mapping between the `---` lines that open a Markdown file, and the rest. It never fails. */
export function splitFrontMatter(markdown: string): { data: JsonObject; body: string } {
  const text = markdown.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const [whole, block] = FRONT_MATTER.exec(text) ?? [];
  if (whole === undefined || block === undefined) return { data: {}, body: text };
  const { value } = parseData({ file: '', text: block });
  const data = isObject(value) ? value : lineByLine(block);
  // Prose between two rules belongs to the body.
  const isProse = value !== null && !isObject(value) && Object.keys(data).length === 0;
  return { data, body: isProse ? text : text.slice(whole.length) };
}
