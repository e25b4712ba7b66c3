import { parseData } from '../language/data.ts';
import { childOf, type Mapping, type Node, type Scalar } from '../language/tree.ts';
import { parseYaml } from '../language/yaml/parse.ts';
import { DEFAULT_LIMITS } from '../program/settings.ts';
import type { Part } from '../project/testing/outline.ts';
import type { DraftTest } from '../project/workflows/draft.ts';
import type { JsonObject } from '../schema/json.ts';
import type { Change } from './open-file.ts';

export interface Renaming {
  /** A branch is `STEP.BRANCH`. */
  step: string;
  to: string;
}

/** For each way to read these names, where the step is among them. They may end in a hook, an input or a role. */
function readings(names: string[], among: Part[], step: string, from = 0): number[] {
  return among
    .filter(({ name }) => name === names[from])
    .flatMap(({ known, inside }) => {
      const deeper = readings(names, inside, step, from + 1);
      if (known === step) return from;
      return deeper.length > 0 || from < names.length - 2 ? deeper : -1;
    });
}

/** An address or a dotted path with the new name in it, and whether it stands for another step as well. */
function renamed(path: string, among: Part[], { step, to }: Renaming): { text: string; isShared: boolean } | undefined {
  const separator = path.includes('#') ? '/' : '.';
  const segments = path.split(separator);
  const names = segments.map((segment) => segment.replace(/#.*/, ''));
  const places = readings(names, among, step);
  const at = places.find((place) => place >= 0);
  if (at === undefined) return undefined;
  const text = segments
    .map((segment, index) => (index === at ? segment.replace(/^[^#]+/, to) : segment))
    .join(separator);
  return { text, isShared: places.includes(-1) };
}

/** The quotes stay. */
function over(source: string, { at, end }: Pick<Scalar, 'at' | 'end'>, text: string): Change {
  return { start: /["']/.test(source[at] as string) ? at + 1 : at, end, text };
}

/** A key that another step answers to as well stays, and the renamed step gets a copy of its entry. */
function inKeys(test: DraftTest, section: string, node: Mapping, renaming: Renaming): Change[] {
  const { text: source, top, all } = test;
  return node.entries.flatMap(({ key, keyAt, keyEnd }) => {
    const now = renamed(key, key.includes('#') ? top : all, renaming);
    if (!now?.isShared) return now ? over(source, { at: keyAt, end: keyEnd }, now.text) : [];
    const data = parseData({ file: '', text: source }).value as Record<string, JsonObject>;
    const lineBreak = /\r?\n[ ]*$/.exec(source.slice(0, keyAt))?.[0];
    const gap = source[node.at] === '{' ? `,${lineBreak ?? ' '}` : lineBreak;
    return { start: keyAt, end: keyAt, text: `${now.text}: ${JSON.stringify(data[section]?.[key])}${gap}` };
  });
}

/** The changes to a test's keys, path and entry. There are none to give if a key would come to mean another step. */
export function changesToTest(test: DraftTest, renaming: Renaming): Change[] | undefined {
  const { text: source, top, all } = test;
  const root = parseYaml(source, DEFAULT_LIMITS.max_file_mb) as Node;
  const path = childOf(childOf(root, 'expect'), 'path');
  const changes = [childOf(root, 'step'), ...(path?.kind === 'list' ? path.items : [])].flatMap((node) => {
    const now = node?.kind === 'scalar' && renamed(node.text, top, renaming);
    return now ? over(source, node, now.text) : [];
  });
  const isTaken = all.some(({ name, known }) => name === renaming.to && known !== renaming.step);
  for (const section of ['answers', 'decisions']) {
    const node = childOf(root, section);
    if (node?.kind !== 'mapping') continue;
    const keys = node.entries.map(({ key }) => renamed(key, all, renaming)?.text ?? key);
    if (new Set(keys).size < keys.length || (isTaken && keys.includes(renaming.to))) return undefined;
    changes.push(...inKeys(test, section, node, renaming));
  }
  // An alias is the very node that its anchor names.
  return [...new Map(changes.map((change) => [change.start, change])).values()];
}
