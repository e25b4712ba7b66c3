import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { repositoryOf } from '../git/repository.ts';
import type { RunPlace } from '../git/snapshot.ts';
import { treeOf } from '../git/tree.ts';
import { inRun, type Site } from '../site.ts';

// What a run's writers need when it moves to another machine.

type Place = Pick<Site, 'home' | 'run'>;

function read(file: string): string {
  return existsSync(file) ? readFileSync(file, 'utf8') : '';
}

/** The journal may name this tree, as a draft or a merge. */
export function noteTree(place: Place, tree: string): string {
  appendFileSync(inRun(place, 'trees'), `${tree}\n`);
  return tree;
}

export function notedTrees(place: Place): string[] {
  return [...new Set(read(inRun(place, 'trees')).match(/^(?:[\da-f]{40}|[\da-f]{64})$/gm))];
}

/** A worktree is checked out when its writer goes on, by when `setup` has made the ignored files that it borrows. */
export function noteArrival(place: Place, slug: string, tree: string): void {
  const folder = inRun(place, 'writers', slug);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(join(folder, 'arrived'), tree);
}

/** What a worktree held on the machine before, if it has yet to be checked out here. */
export function arrivalOf(place: Place, slug: string): string | undefined {
  return read(inRun(place, 'writers', slug, 'arrived')) || undefined;
}

/** The tree of each worktree that a writer is at work in, by its slug. */
export async function writersOf(place: RunPlace): Promise<Record<string, string>> {
  const trees: Record<string, string> = {};
  for (const slug of existsSync(inRun(place, 'writers')) ? readdirSync(inRun(place, 'writers')).sort() : []) {
    const folder = inRun(place, 'writers', slug);
    const borrowed = read(join(folder, 'borrowed.json'));
    const root = join(folder, 'tree');
    const repository = borrowed ? repositoryOf(root) : undefined;
    const writer = {
      folder,
      index: join(folder, 'index'),
      borrowed: JSON.parse(borrowed || '[]'),
      original: place.root,
    };
    const tree =
      repository?.top === root ? await treeOf({ ...place, root, writer }, repository) : arrivalOf(place, slug);
    if (tree) trees[slug] = tree;
  }
  return trees;
}
