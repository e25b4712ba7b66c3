import type { At } from '../syntax.ts';
import type { Node } from '../tree.ts';
import { MAX_DEPTH, NotYaml, tooDeep } from './faults.ts';

interface Size {
  bytes: number;
  depth: number;
}

function childrenOf(node: Node): Node[] {
  if (node.kind === 'mapping') return node.entries.map(({ value }) => value);
  return node.kind === 'list' ? node.items : [];
}

/** Each node and each key needs a separator or its brackets, so even empty ones count. */
function ownBytes(node: Node): number {
  if (node.kind === 'mapping') return node.entries.reduce((sum, { key }) => sum + 2 + Buffer.byteLength(key), 2);
  return 2 + (node.kind === 'scalar' ? Buffer.byteLength(node.text) : 0);
}

/** Holds a text, with its aliases written out, to its limits. It writes none out, and measures each node once. */
export class Expansion {
  readonly #sizes = new Map<Node, Size>();
  readonly #maxMegabytes: number;
  #bytes = 0;

  constructor(text: string, maxMegabytes: number) {
    this.#maxMegabytes = maxMegabytes;
    this.#grow(Buffer.byteLength(text), 0, 'The file');
  }

  /** Counts an alias of `node` that stands `depth` collections deep. */
  add(node: Node, at: At, depth: number): void {
    const size = this.#measure(node);
    if (depth + size.depth > MAX_DEPTH) throw tooDeep(at);
    this.#grow(size.bytes, at, 'With its aliases expanded, the file');
  }

  #grow(bytes: number, at: At, subject: string): void {
    this.#bytes += bytes;
    if (this.#bytes <= this.#maxMegabytes * 2 ** 20) return;
    const message = `${subject} is larger than the ${this.#maxMegabytes} MB of "limits.max_file_mb".`;
    throw new NotYaml(at, message, 'Split it into smaller files, or raise that limit in .heddle/config.yaml.');
  }

  #measure(node: Node): Size {
    let size = this.#sizes.get(node);
    if (size) return size;
    size = { bytes: ownBytes(node), depth: 1 };
    for (const child of childrenOf(node)) {
      const { bytes, depth } = this.#measure(child);
      size.bytes += bytes;
      size.depth = Math.max(size.depth, depth + 1);
    }
    this.#sizes.set(node, size);
    return size;
  }
}
