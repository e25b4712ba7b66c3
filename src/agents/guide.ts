import { readFileSync, statSync } from 'node:fs';
import type { Scope } from '../engine/ports.ts';
import { clip } from '../program/template.ts';
import { pathFrom, resolveInside } from '../workspace/paths.ts';

const FILES = ['AGENTS.md', 'CLAUDE.md'];
const LONGEST_TEXT = 40_000;
const LARGEST_FILE = 1024 * 1024;

function read(scope: Scope, file: string): string | undefined {
  const { workspace, authority } = scope;
  // Most workspaces have no such file, and this look is all that a turn then pays.
  const stats = statSync(`${workspace.root}/${file}`, { throwIfNoEntry: false });
  if (!stats?.isFile()) return undefined;
  const path = resolveInside(workspace.root, file, authority, 'read');
  if (workspace.offLimits(pathFrom(workspace.root, path) ?? '', 'read', authority)) return undefined;
  if (stats.size > LARGEST_FILE) {
    scope.warn(`${file} is over 1 MB, so the agent was not shown it.`);
    return undefined;
  }
  const text = new TextDecoder().decode(readFileSync(path)).replaceAll('\r\n', '\n');
  return clip(workspace.mask(text.trim()), LONGEST_TEXT);
}

/** The repository's own instructions for agents, if it has any that this step may read. */
export function repositoryGuide(scope: Scope): { file: string; text: string } | undefined {
  for (const file of FILES) {
    try {
      const text = read(scope, file);
      if (text) return { file, text };
    } catch {
      // A guide that the step may not or cannot read is one that it does not have.
    }
  }
  return undefined;
}
