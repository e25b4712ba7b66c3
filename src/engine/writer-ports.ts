import type { Draft } from '../journal/events.ts';
import type { Authority } from '../program/authority.ts';
import type { Workspace } from './ports.ts';

/** An ignored file or folder of a workspace, as a worktree of it has it: read-only, and out of every patch. */
export interface Borrowed {
  /** In the worktree. */
  path: string;
  source: string;
  /** The workspace that `source` belongs to. */
  lender: string;
  /** How the worktree has it. A sandbox mounts a `folder` over the links that stand for its entries. */
  as: 'folder' | 'link' | 'copy';
}

export interface Worktree {
  workspace: Workspace;
  /** The git tree of all that is in it now. */
  snapshot(): Promise<string>;
}

/** A patch on the workspace as it was at one moment. Nothing has changed yet. */
export interface Merge {
  from: string;
  to: string;
  /** The digest of what it does to each file. */
  change: string;
  files: string[];
}

/** The worktrees of one workspace, and the way back into it. Each `name` is unique in its run. */
export interface Writers {
  /** The git tree of the workspace, never in the middle of a merge. */
  snapshot(): Promise<string>;
  /** Makes a worktree hold exactly `tree`, whatever it held. */
  checkOut(name: string, tree: string): Promise<Worktree>;
  find(name: string): Promise<Worktree | undefined>;
  remove(name: string): Promise<void>;
  /** A patch as `git apply` takes it. Throws `RUN-009` if it holds a secret. */
  seal(draft: Draft): Promise<Uint8Array>;
  /** Gives the file. */
  keep(name: string, patch: Uint8Array): string;
  /** Throws `RUN-009` for a conflict, and for a path that `authority` may not write. */
  prepare(patch: Uint8Array, authority: Authority): Promise<Merge>;
  /** Changes nothing, and gives false, if the workspace is no longer `merge.from`. It is safe to repeat. */
  land(name: string, merge: Merge): Promise<boolean>;
}
