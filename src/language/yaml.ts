import {
  CORE_SCHEMA,
  EVENT_ID,
  type Event,
  getScalarValue,
  type MappingEvent,
  NOT_RESOLVED,
  parseEvents,
  SCALAR_STYLE,
  type ScalarEvent,
  type SequenceEvent,
  YAMLException,
} from 'js-yaml';
import type { Finding } from './diagnostics.ts';
import { encodingFault } from './encoding.ts';
import { Expansion } from './expansion.ts';
import type { At } from './syntax.ts';
import { type Entry, type Foreign, type Node, quote, type Scalar } from './tree.ts';
import { MAX_DEPTH, NotYaml, syntaxFault } from './yaml-faults.ts';

const ABSENT = -1;

function foreignTag(tag: string, at: At): Foreign {
  const hint = 'Remove it, or put the whole value in quotes if it is text that starts with "!".';
  return { kind: 'foreign', at, message: `The tag ${quote(tag)} does not apply here.`, hint };
}

function foreignKey(at: At): Foreign {
  const hint = 'If this is text that starts with "{{", put it in quotes: "{{ task }}".';
  return { kind: 'foreign', at, message: 'YAML reads this as a mapping whose key is not text.', hint };
}

function resolve(text: string, tag: string, plain: boolean): unknown {
  if (tag === '') return plain ? CORE_SCHEMA.resolveImplicitScalarTag(text).value : text;
  const name = tag.replace(/^!!/, 'tag:yaml.org,2002:');
  const definition = CORE_SCHEMA.lookupScalarTag(name);
  return definition ? definition.resolve(text, true, name) : NOT_RESOLVED;
}

/** Turns the flat events of a text into a tree. */
class Builder {
  readonly repeatedKeys: Finding[] = [];
  readonly #anchors = new Map<string, Node>();
  readonly #text: string;
  readonly #events: Event[];
  readonly #expansion: Expansion;
  #next = 0;

  constructor(text: string, maxMegabytes: number) {
    this.#expansion = new Expansion(text, maxMegabytes);
    const fault = encodingFault(text);
    if (fault) throw new NotYaml(fault.at, fault.message, fault.hint);
    this.#text = text;
    this.#events = parseEvents(text, { maxDepth: MAX_DEPTH });
  }

  document(): Node {
    const roots: Node[] = [];
    while (this.#events[this.#next++]) roots.push(...this.#children(0, 0));
    const [root, second] = roots.filter((node) => node.kind !== 'scalar' || node.end > node.at);
    if (second) throw new NotYaml(second.at, 'A second YAML document starts here.', 'Remove the "---" above it.');
    return root ?? { kind: 'scalar', at: 0, end: 0, text: '', value: null };
  }

  /** An empty value has no place of its own, so it takes that of the node before it. */
  #children(at: At, depth: number): Node[] {
    const nodes: Node[] = [];
    for (let near = at; ; ) {
      const event = this.#events[this.#next++] as Event;
      if (event.type === EVENT_ID.POP || event.type === EVENT_ID.DOCUMENT) return nodes;
      const anchor = event.anchorStart === ABSENT ? '' : this.#text.slice(event.anchorStart, event.anchorEnd);
      if (event.type === EVENT_ID.ALIAS) {
        near = event.anchorStart - 1;
        nodes.push(this.#alias(anchor, near, depth));
        continue;
      }
      const tag = event.tagStart === ABSENT ? '' : this.#text.slice(event.tagStart, event.tagEnd);
      const node =
        event.type === EVENT_ID.SCALAR ? this.#scalar(event, tag, near) : this.#collection(event, tag, depth);
      if (anchor) this.#anchors.set(anchor, node);
      near = node.at;
      nodes.push(node);
    }
  }

  #alias(anchor: string, at: At, depth: number): Node {
    const node = this.#anchors.get(anchor);
    if (!node) {
      const hint = 'If this is text that starts with "*", put it in quotes. An alias cannot stand inside its anchor.';
      throw new NotYaml(at, `No anchor ${quote(`&${anchor}`)} ends before this alias.`, hint);
    }
    this.#expansion.add(node, at, depth);
    return node;
  }

  #scalar(event: ScalarEvent, tag: string, near: At): Scalar | Foreign {
    const { style, valueStart, valueEnd } = event;
    const text = getScalarValue(this.#text, event);
    const value = resolve(text, tag, style === SCALAR_STYLE.PLAIN) as Scalar['value'] | typeof NOT_RESOLVED;
    if (value === NOT_RESOLVED) return foreignTag(tag, event.tagStart);
    if (valueStart === ABSENT) return { kind: 'scalar', at: near, end: near, text, value };
    const quoted = style === SCALAR_STYLE.SINGLE_QUOTED || style === SCALAR_STYLE.DOUBLE_QUOTED;
    return { kind: 'scalar', at: quoted ? valueStart - 1 : valueStart, end: valueEnd, text, value };
  }

  #collection(event: SequenceEvent | MappingEvent, tag: string, depth: number): Node {
    const at = event.start;
    const children = this.#children(at, depth + 1);
    const isList = event.type === EVENT_ID.SEQUENCE;
    if (tag !== '' && tag !== (isList ? '!!seq' : '!!map')) return foreignTag(tag, event.tagStart);
    return isList ? { kind: 'list', at, items: children } : this.#mapping(children, at);
  }

  #mapping(children: Node[], at: At): Node {
    const entries: Entry[] = [];
    const seen = new Set<string>();
    for (let index = 0; index < children.length; index += 2) {
      const key = children[index] as Node;
      if (key.kind !== 'scalar') return key.kind === 'foreign' ? key : foreignKey(at);
      if (seen.has(key.text)) {
        const message = `The key ${quote(key.text)} appears twice in one mapping.`;
        const hint = 'Keep one of them. If a new list entry starts here, it needs a "- " before it.';
        this.repeatedKeys.push({ code: 'PARSE-001', at: key.at, message, hint });
      }
      seen.add(key.text);
      entries.push({ key, value: children[index + 1] as Node });
    }
    return { kind: 'mapping', at, entries };
  }
}

/** The tree of a YAML or JSON text, or why it has none. An empty text is a null. */
export function parseYaml(text: string, maxMegabytes: number): Node | Finding[] {
  try {
    const builder = new Builder(text, maxMegabytes);
    const root = builder.document();
    return builder.repeatedKeys.length > 0 ? builder.repeatedKeys : root;
  } catch (error) {
    if (error instanceof YAMLException) return [syntaxFault(text, error).finding];
    if (error instanceof NotYaml) return [error.finding];
    throw error;
  }
}
