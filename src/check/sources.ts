import type { Origin } from '../program/authority.ts';
import type { ToolSignature } from '../program/contract.ts';
import type { Skill } from '../program/program.ts';
import type { Settings } from '../program/settings.ts';

export interface SourceFile {
  /** The same for every spelling of one file, and free of machine paths. It is the key in `Program.workflows`. */
  id: string;
  /** The file's name, less its extension. */
  name: string;
  /** What diagnostics call it. */
  file: string;
  text: string;
  origin: Origin;
  /** It stands in `.heddle/workflows/`, so a `name` in it has to equal the file's. */
  inCatalog: boolean;
}

/** A name, a path or a `registry:` address; or a workflow in a git repository. */
export type WorkflowTarget = string | { repo: string; ref: string; name: string };

/** Why a lookup failed, in words for a diagnostic. */
export interface Missing {
  missing: string;
  hint: string;
}

export interface RoleSource {
  /** The key in `Program.roles`: the name, unless a remote repository supplies the role. */
  id: string;
  name: string;
  description: string;
  prompt: string;
}

/**
 * All that the checker knows of the world. Each answer is fixed once given, so one check sees one snapshot.
 * No method throws. `from` is the workflow that asks.
 */
export interface Sources {
  settings: Settings;
  /** Built-in, function and pinned MCP tools. */
  tools: ToolSignature[];
  workflow(target: WorkflowTarget, from?: SourceFile): SourceFile | Missing;
  workflowNames(from?: SourceFile): string[];
  /** The names that have a `NAME@IMPL`. */
  implemented(): string[];
  role(name: string, from: SourceFile): RoleSource | Missing;
  roleNames(from: SourceFile): string[];
  skill(name: string, from: SourceFile): (Skill & { id: string }) | Missing;
  /** The hash that the lockfile holds for an agent step's tools and workflows, if it has one. */
  pinnedCapabilities(from: SourceFile, step: string): string | Missing | undefined;
}

/** The `NAME` of a `NAME@IMPL`. */
export function contractOf(name: string): string | undefined {
  return /^([^@]+)@/.exec(name)?.[1];
}

export function isScript({ file }: Pick<SourceFile, 'file'>): boolean {
  return file.endsWith('.js');
}
