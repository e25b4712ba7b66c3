import { createHash } from 'node:crypto';
import { digest, sha256 } from '../program/digest.ts';
import type { Program } from '../program/program.ts';
import type { Receipt } from './events.ts';

/** A Merkle tree that is still growing: the root of each complete subtree, largest first. */
export interface Frontier {
  size: number;
  peaks: string[];
}

/** One step from a receipt up to the root: past a sibling, or into the receipt of the caller. Each is a digest. */
export type Hop = { left: string } | { right: string } | { caller: string };

/** An event's place in its frame's chain. The first event of a frame has the empty text before it. */
export function link(previous: string, json: string): string {
  // Joining the two would copy a large event.
  return json.length < 1 << 20
    ? sha256(previous + json)
    : createHash('sha256').update(previous).update(json).digest('hex');
}

export function planIdOf(program: Program): string {
  return sha256(JSON.stringify(program));
}

export function traceId(run: string, frame: string): string {
  return sha256(`trace ${run} ${frame}`).slice(0, 32);
}

/** What a receipt says of its own frame. It is hashed apart, so that the proof of a callee need not show it. */
export function ownDigest(receipt: Receipt): string {
  return digest({ ...receipt, children: undefined });
}

export function receiptDigest(receipt: Receipt): string {
  return leafOf(ownDigest(receipt), receipt.children);
}

// Leaves and inner nodes are hashed under different prefixes, so that neither can pass for the other.
function leafOf(own: string, children: string): string {
  return sha256(`leaf ${own} ${children}`);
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
export function siblingsOf(leaves: string[], index: number): Hop[] {
  if (leaves.length < 2) return [];
  const split = 2 ** (31 - Math.clz32(leaves.length - 1));
  const [left, right] = [leaves.slice(0, split), leaves.slice(split)];
  return index < split
    ? [...siblingsOf(left, index), { right: rootOfLeaves(right) }]
    : [...siblingsOf(right, index - split), { left: rootOfLeaves(left) }];
}

export function rootFrom(leaf: string, path: Hop[]): string {
  return path.reduce((node, hop) => {
    if ('caller' in hop) return leafOf(hop.caller, node);
    return 'left' in hop ? join(hop.left, node) : join(node, hop.right);
  }, leaf);
}
