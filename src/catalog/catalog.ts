import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Missing, SourceFile, Sources, WorkflowTarget } from '../check/sources.ts';
import { type Config, parseConfig } from '../language/config.ts';
import { type Authority, USER_AUTHORITY } from '../program/authority.ts';
import type { ToolSignature } from '../program/contract.ts';
import { refusalFor } from '../program/errors.ts';
import { DEFAULT_LIMITS, DEFAULT_SETTINGS, type Settings } from '../program/settings.ts';
import { own } from '../schema/json.ts';
import { BUILTIN_SIGNATURES, OPEN_PULL_REQUEST } from '../tools/signatures.ts';
import { addressOf, isRemote } from './address.ts';
import { DAMAGED_LOCKFILE, type Lockfile, readLockfile } from './lockfile.ts';
import { CONFIG_FILE, type Env, SCRIPTS_FOLDER, WORKFLOWS_FOLDER } from './places.ts';
import { Prompts } from './prompts.ts';
import { Remotes } from './remotes.ts';
import { secretNamesIn } from './secrets.ts';
import { bytesToRead, diskShelf, orMissing, readText, type Shelf } from './shelf.ts';
import { isPath, Workflows } from './workflows.ts';

const BUILTIN_FOLDER = join(import.meta.dirname, '../../builtin/');

export interface CatalogOptions {
  /** A real path. */
  root: string;
  home: string;
  /** What the path of a file that a person names is relative to. */
  cwd: string;
  env: Env;
  /** The function tools. */
  tools: ToolSignature[];
  /** Stands in for the config file, as for a run that is pinned to its settings. */
  settings?: Settings;
  /** What an editor has in place of some of the project's definitions, by their paths from the root. */
  unsaved?: Map<string, string>;
}

export interface Catalog extends Sources {
  /** The files of `.heddle/workflows/`, then the scripts of `.claude/workflows/`, by name. */
  projectFiles(): SourceFile[];
  isBuiltin(file: SourceFile): boolean;
  /** A file of the project, which need not be on disk. */
  draft(path: string): SourceFile;
  /** Where a workflow with this id, a role or a skill is on this machine. A remote one is nowhere. */
  pathOf(id: string): string | undefined;
  promptPath(kind: 'agents' | 'skills', name: string): string | undefined;
  skillNames(from: SourceFile): string[];
  /** The variables that the config, the project's workflows or the files that they call name under `secrets`. */
  secretNames(): string[];
  /** A workflow that a step wrote. The files that it names in that workspace are read under `authority`. */
  generated(workspace: string, path: string, authority?: Authority): SourceFile | Missing;
  /** Looks again for as long as looking finds pinned remotes that this machine has yet to fetch. */
  withRemotes<T>(look: () => T | Promise<T>): Promise<T>;
}

/** A config that cannot be used is refused, and never replaced by the defaults: it may hold the project's ceilings. */
function readConfig(root: string, wanted = /^/): Config {
  const text = readText(join(root, CONFIG_FILE), bytesToRead(DEFAULT_LIMITS.max_file_mb), CONFIG_FILE);
  if (text === undefined || !wanted.test(text)) return { settings: DEFAULT_SETTINGS };
  const config = parseConfig({ file: CONFIG_FILE, text });
  const refusal = refusalFor(config.diagnostics);
  if (refusal) throw refusal;
  return config;
}

export function readSettings(root: string): Settings {
  return readConfig(root).settings;
}

/** A config that cannot have the key is not parsed, so a fault in it keeps nobody from the runs on this machine. */
export function readCluster(root: string): Config['cluster'] {
  return readConfig(root, /^[^#\n]*\bcluster["']?\s*:/m).cluster;
}

/** For `lock`, which checks against a lockfile that is not written yet. */
export function catalogWith(options: CatalogOptions, lockfile: Lockfile, remotes: Remotes): Catalog {
  const { root, cwd, settings = readSettings(root) } = options;
  const maxFileMb = settings.limits.max_file_mb;
  const disk = diskShelf(root, '', maxFileMb);
  const project: Shelf = { ...disk, read: (path) => options.unsaved?.get(path) ?? disk.read(path) };
  const builtin = diskShelf(BUILTIN_FOLDER, 'builtin:', DEFAULT_LIMITS.max_file_mb);
  const workflows = new Workflows({ project, builtin });
  const prompts = new Prompts({ project, builtin }, maxFileMb);
  const shelfOf = (from: SourceFile): Shelf => workflows.workspaceOf(workflows.spotOf(from));

  function workflow(target: WorkflowTarget, from?: SourceFile): SourceFile {
    if (typeof target !== 'string' || isRemote(target)) {
      const { address, name } = addressOf(target, settings.registry);
      return workflows.remote(remotes.shelf(address), name, address.key);
    }
    if (!isPath(target)) return workflows.named(target, workflows.spotOf(from));
    return from ? workflows.atPath(target, workflows.spotOf(from)) : workflows.given(target, { cwd, root, maxFileMb });
  }

  const find: Catalog['workflow'] = (target, from) => orMissing(() => workflow(target, from));

  function projectFiles(): SourceFile[] {
    return [WORKFLOWS_FOLDER, SCRIPTS_FOLDER].flatMap((path) => {
      const folder = { shelf: project, path };
      return workflows.namesIn(folder).flatMap((name) => {
        const files = orMissing(() => workflows.allNamed(folder, name));
        return 'missing' in files ? [] : files;
      });
    });
  }

  function pathOf(id: string | undefined): string | undefined {
    if (id === undefined) return undefined;
    const path = id.startsWith(builtin.prefix) ? join(BUILTIN_FOLDER, id.slice(builtin.prefix.length)) : join(root, id);
    return existsSync(path) ? path : undefined;
  }

  const mcpTools = Object.keys(settings.mcp_servers).flatMap((server) => own(lockfile.tools, server) ?? []);
  return {
    settings,
    tools: [...BUILTIN_SIGNATURES, OPEN_PULL_REQUEST, ...options.tools, ...mcpTools],
    workflow: find,
    workflowNames: (from) => workflows.names(workflows.spotOf(from)),
    role: (name, from) => orMissing(() => prompts.role(name, shelfOf(from))),
    roleNames: (from) => prompts.names('agents', shelfOf(from)),
    skill: (name, from) => orMissing(() => prompts.skill(name, shelfOf(from))),
    // A damaged lockfile may have pinned anything, so no step that it could pin goes ahead.
    pinnedCapabilities: (from, step) =>
      lockfile.damaged ? DAMAGED_LOCKFILE : own(own(lockfile.capabilities, from.id), step)?.hash,
    projectFiles,
    isBuiltin: (file) => workflows.spotOf(file).shelf === builtin,
    draft: (path) => workflows.open({ shelf: project, path }, project.read(path) ?? '') as SourceFile,
    pathOf,
    promptPath: (kind, name) => pathOf(prompts.fileOf(kind, name)),
    skillNames: (from) => prompts.names('skills', shelfOf(from)),
    secretNames: () => secretNamesIn(projectFiles(), settings, find),
    generated: (workspace, path, authority = USER_AUTHORITY) =>
      orMissing(() => workflows.generated(path, { workspace, authority, maxFileMb })),
    implemented: () => workflows.implemented(),
    async withRemotes<T>(look: () => T | Promise<T>): Promise<T> {
      for (;;) {
        const found = await look();
        if (!(await remotes.fetchWanted())) return found;
      }
    },
  };
}

/** Reads the config and the lockfile now, and every other file once, when it is first asked for. */
export function openCatalog(options: CatalogOptions): Catalog {
  const lockfile = readLockfile(options.root);
  return catalogWith(options, lockfile, new Remotes(options, lockfile));
}
