import {
  type AliasEvent,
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
import { type Finding, MAX_FINDINGS } from '../diagnostics.ts';
import { encodingFault } from '../encoding.ts';
import { repeated } from '../repeated.ts';
import type { At } from '../syntax.ts';
import { type Entry, type Foreign, type Node, quote, type Scalar } from '../tree.ts';
import { Expansion } from './expansion.ts';
import { MAX_DEPTH, NotYaml, syntaxFault } from './faults.ts';

const { ALIAS, POP, SCALAR, SEQUENCE } = EVENT_ID;
const { DOUBLE_QUOTED, PLAIN, SINGLE_QUOTED } = SCALAR_STYLE;
const ABSENT = -1;

/** Unquoted, anything else is text. */
const MAYBE_NOT_TEXT = /^(?:[-+.~\d]|(?:null|true|false)?$)/i;

const keyOf = ({ key }: Entry): string => key;

function repeatedKey({ key, keyAt: at }: Entry): Finding {
  const hint = 'Keep one of them. If a new list entry starts here, it needs a "- " before it.';
  return { code: 'PARSE-001', at, message: `The key ${quote(key)} appears twice in one mapping.`, hint };
}

function foreignTag(tag: string, at: At): Foreign {
  const hint = 'Remove it, or put the whole value in quotes if it is text that starts with "!".';
  return { kind: 'foreign', at, message: `The tag ${quote(tag)} does not apply here.`, hint };
}

function foreignKey(at: At): Foreign {
  const hint = 'If this is text that starts with "{{", put it in quotes: "{{ task }}".';
  return { kind: 'foreign', at, message: 'YAML reads this as a mapping whose key is not text.', hint };
}

function taggedValue(text: string, tag: string): unknown {
  const name = tag.replace(/^!!/, 'tag:yaml.org,2002:');
  const definition = CORE_SCHEMA.lookupScalarTag(name);
  return definition ? definition.resolve(text, true, name) : NOT_RESOLVED;
}

/** Turns the flat events of a text into a tree. */
class Builder {
  readonly repeatedKeys: Finding[] = [];
  readonly #anchors = new Map<string, Node>();
  readonly #text: string;
  /** The next one is last. Taking each off lets it go, while the tree of a large file is still being built. */
  readonly #events: Event[];
  readonly #expansion: Expansion;
  /** Of all the collections that are still open. An array that grew by itself would have room for many more. */
  readonly #openItems: Node[] = [];
  readonly #openEntries: Entry[] = [];
  /** An empty value has no place of its own, so it takes that of the node before it. */
  #near: At = 0;

  constructor(text: string, maxMegabytes: number) {
    this.#expansion = new Expansion(text, maxMegabytes);
    const fault = encodingFault(text);
    if (fault) throw new NotYaml(fault.at, fault.message, fault.hint);
    this.#text = text;
    this.#events = parseEvents(text, { maxDepth: MAX_DEPTH }).reverse();
  }

  document(): Node {
    const roots: Node[] = [];
    while (this.#events.pop()) roots.push(...this.#items(0, 0));
    const [root, second] = roots.filter((node) => node.kind !== 'scalar' || node.end > node.at);
    if (second) throw new NotYaml(second.at, 'A second YAML document starts here.', 'Remove the "---" above it.');
    return root ?? { kind: 'scalar', at: 0, end: 0, text: '', value: null };
  }

  /** The next node of a collection, or none at its end. */
  #node(depth: number): Node | undefined {
    const event = this.#events.pop() as Exclude<Event, { type: typeof EVENT_ID.DOCUMENT }>;
    if (event.type === POP) return undefined;
    if (event.type === ALIAS) return this.#alias(event, depth);
    let node = event.type === SCALAR ? this.#scalar(event) : this.#collection(event, depth + 1);
    if (event.tagStart !== ABSENT) node = this.#tagged(node, event);
    if (event.anchorStart !== ABSENT) this.#anchors.set(this.#text.slice(event.anchorStart, event.anchorEnd), node);
    this.#near = node.at;
    return node;
  }

  #alias({ anchorStart, anchorEnd }: AliasEvent, depth: number): Node {
    const anchor = this.#text.slice(anchorStart, anchorEnd);
    const node = this.#anchors.get(anchor);
    this.#near = anchorStart - 1;
    if (!node) {
      const hint = 'If this is text that starts with "*", put it in quotes. An alias cannot stand inside its anchor.';
      throw new NotYaml(this.#near, `No anchor ${quote(`&${anchor}`)} ends before this alias.`, hint);
    }
    this.#expansion.add(node, this.#near, depth);
    return node;
  }

  #tagged(node: Node, { type, tagStart, tagEnd }: ScalarEvent | SequenceEvent | MappingEvent): Node {
    const tag = this.#text.slice(tagStart, tagEnd);
    if (node.kind !== 'scalar')
      return tag === (type === SEQUENCE ? '!!seq' : '!!map') ? node : foreignTag(tag, tagStart);
    const value = taggedValue(node.text, tag);
    return value === NOT_RESOLVED ? foreignTag(tag, tagStart) : { ...node, value: value as Scalar['value'] };
  }

  #scalar(event: ScalarEvent): Scalar {
    const { style, valueStart, valueEnd } = event;
    const text = getScalarValue(this.#text, event);
    const mayBeTyped = style === PLAIN && MAYBE_NOT_TEXT.test(text);
    const value = mayBeTyped ? (CORE_SCHEMA.resolveImplicitScalarTag(text).value as Scalar['value']) : text;
    const isEmpty = valueStart === ABSENT;
    const at = isEmpty ? this.#near : valueStart - (style === SINGLE_QUOTED || style === DOUBLE_QUOTED ? 1 : 0);
    return { kind: 'scalar', at, end: isEmpty ? at : valueEnd, text, value, verbatim: event.fast };
  }

  #collection({ type, start: at }: SequenceEvent | MappingEvent, depth: number): Node {
    return type === SEQUENCE ? { kind: 'list', at, items: this.#items(at, depth) } : this.#mapping(at, depth);
  }

  #items(at: At, depth: number): Node[] {
    const first = this.#openItems.length;
    this.#near = at;
    for (let item = this.#node(depth); item; item = this.#node(depth)) this.#openItems.push(item);
    return this.#openItems.splice(first);
  }

  /** Nearly every key is a bare word, which needs no node of its own. */
  #plainEntry(depth: number): Entry | undefined {
    const event = this.#events.at(-1) as Event;
    if (event.type !== SCALAR || event.style !== PLAIN || event.valueStart === ABSENT) return undefined;
    if (event.tagStart !== ABSENT || event.anchorStart !== ABSENT) return undefined;
    this.#events.pop();
    const { valueStart: keyAt, valueEnd: keyEnd } = event;
    this.#near = keyAt;
    return { key: getScalarValue(this.#text, event), keyAt, keyEnd, value: this.#node(depth) as Node };
  }

  #anyEntry(mappingAt: At, depth: number): Entry | Foreign {
    const [key, value] = [this.#node(depth), this.#node(depth)] as [Node, Node];
    if (key.kind === 'scalar') return { key: key.text, keyAt: key.at, keyEnd: key.end, value };
    return key.kind === 'foreign' ? key : foreignKey(mappingAt);
  }

  #mapping(at: At, depth: number): Node {
    const first = this.#openEntries.length;
    let foreign: Foreign | undefined;
    this.#near = at;
    while (this.#events.at(-1)?.type !== POP) {
      const entry = this.#plainEntry(depth) ?? this.#anyEntry(at, depth);
      if ('kind' in entry) foreign ??= entry;
      else if (!foreign) this.#openEntries.push(entry);
    }
    this.#events.pop();
    const entries = this.#openEntries.splice(first);
    const again = repeated(entries, keyOf);
    if (again.length > 0) this.repeatedKeys.push(...again.slice(0, MAX_FINDINGS).map(repeatedKey));
    return foreign ?? { kind: 'mapping', at, entries };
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
