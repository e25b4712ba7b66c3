import { digest, sha256 } from '../program/digest.ts';
import type { Receipt } from './events.ts';

/** A Merkle tree that is still growing: the root of each complete subtree, largest first. */
export interface Frontier {
  size: number;
  peaks: string[];
}

/** A sibling on the way from a leaf up to the root. */
export type Sibling = { left: string } | { right: string };

/** An event's place in its frame's chain. The first event of a frame has the empty text before it. */
export function link(previous: string, json: string): string {
  return sha256(previous + json);
}

export function traceId(run: string, frame: string): string {
  return sha256(`trace ${run} ${frame}`).slice(0, 32);
}

// Leaves and inner nodes are hashed under different prefixes, so that neither can pass for the other.
export function receiptDigest(receipt: Receipt): string {
  return sha256(`leaf ${digest(receipt)}`);
}

function join(left: string, right: string): string {
  return sha256(`node ${left} ${right}`);
}

export function emptyFrontier(): Frontier {
  return { size: 0, peaks: [] };
}

export function addLeaf(frontier: Frontier, leaf: string): void {
  let node = leaf;
  for (let size = frontier.size; size % 2 === 1; size >>= 1) node = join(frontier.peaks.pop() as string, node);
  frontier.peaks.push(node);
  frontier.size += 1;
}

export function rootOf({ peaks }: Frontier): string {
  return peaks.length === 0 ? sha256('') : peaks.reduceRight((right, left) => join(left, right));
}

function rootOfLeaves(leaves: string[]): string {
  const frontier = emptyFrontier();
  for (const leaf of leaves) addLeaf(frontier, leaf);
  return rootOf(frontier);
}

/** What proves that a leaf is in the tree of these leaves, innermost first. */
export function siblingsOf(leaves: string[], index: number): Sibling[] {
  if (leaves.length < 2) return [];
  const split = 2 ** (31 - Math.clz32(leaves.length - 1));
  const [left, right] = [leaves.slice(0, split), leaves.slice(split)];
  return index < split
    ? [...siblingsOf(left, index), { right: rootOfLeaves(right) }]
    : [...siblingsOf(right, index - split), { left: rootOfLeaves(left) }];
}

export function rootFrom(leaf: string, siblings: Sibling[]): string {
  return siblings.reduce((node, next) => ('left' in next ? join(next.left, node) : join(node, next.right)), leaf);
}
