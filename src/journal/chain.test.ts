import { expect, test } from 'vitest';
import { sha256 } from '../program/digest.ts';
import { addLeaf, emptyFrontier, link, ownDigest, receiptDigest, rootFrom, rootOf, siblingsOf } from './chain.ts';

const leaves = Array.from({ length: 33 }, (_, index) => sha256(String(index)));

function root(some) {
  let frontier = emptyFrontier();
  for (const leaf of some) {
    addLeaf(frontier, leaf);
    frontier = JSON.parse(JSON.stringify(frontier));
  }
  return rootOf(frontier);
}

test('a link is the SHA-256 of the link before and the event', () => {
  expect(link('a', 'bc')).toBe('ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad');
});

test('each leaf of a tree of any size has a short proof, which fits no other leaf', () => {
  for (let size = 1; size <= leaves.length; size++) {
    const some = leaves.slice(0, size);
    const expected = root(some);
    for (const [index, leaf] of some.entries()) {
      const path = siblingsOf(some, index);
      expect(path.length).toBeLessThanOrEqual(Math.ceil(Math.log2(size)));
      expect(rootFrom(leaf, path)).toBe(expected);
      expect(rootFrom(sha256('other'), path)).not.toBe(expected);
    }
  }
});

test('a root depends on the number and the order of its leaves', () => {
  const [a, b, c] = leaves;
  const roots = [[], [a], [a, a], [a, b], [b, a], [a, b, c], [a, b, c, c]].map(root);
  expect(new Set(roots).size).toBe(roots.length);
});

test("a caller's digest follows from its children's root and a digest of the rest", () => {
  const caller = { frame: 'a#1', workflow: 'build', outcome: 'succeeded', children: root(leaves.slice(0, 2)) };
  const path = [{ right: leaves[1] }, { caller: ownDigest(caller) }];
  expect(rootFrom(leaves[0], path)).toBe(receiptDigest(caller));
  expect(receiptDigest({ ...caller, outcome: 'failed' })).not.toBe(receiptDigest(caller));
});
