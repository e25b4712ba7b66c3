import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, posix, relative, resolve } from 'node:path';
import { isScript, type SourceFile } from '../check/sources.ts';
import { suggest } from '../language/diagnostics.ts';
import type { Authority } from '../program/authority.ts';
import { remembered } from '../schema/memory.ts';
import { pathFrom } from '../workspace/paths.ts';
import { SCRIPTS_FOLDER, WORKFLOWS_FOLDER } from './places.ts';
import { diskShelf, NotFound, type Shelf, type Spot } from './shelf.ts';

const EXTENSION = /\.(ya?ml|js)$/;

export interface Shelves {
  project: Shelf;
  builtin: Shelf;
}

export function isPath(target: string): boolean {
  return /[/\\]/.test(target) || EXTENSION.test(target);
}

/** Finds workflow files, and remembers where each stands, since that decides what its own names mean. */
export class Workflows {
  private readonly shelves: Shelves;
  private readonly files = new Map<string, SourceFile>();
  private readonly spots = new Map<string, Spot>();
  private readonly listings = new Map<string, Map<string, string[]>>();
  private readonly namesByFolder = new Map<string, string[]>();

  constructor(shelves: Shelves) {
    this.shelves = shelves;
  }

  /** With no file, a place in the project's catalog. */
  spotOf(file: SourceFile | undefined): Spot {
    return (file && this.spots.get(file.id)) ?? { shelf: this.shelves.project, path: `${WORKFLOWS_FOLDER}/*` };
  }

  /** Where a workflow's paths start from. A remote one sees its own repository, and never the project's files. */
  workspaceOf({ shelf }: Spot): Shelf {
    return shelf.origin === 'author' ? this.shelves.project : shelf;
  }

  open({ shelf, path }: Spot, text: string | undefined = shelf.read(path)): SourceFile | undefined {
    if (text === undefined) return undefined;
    const id = shelf.prefix + path;
    this.spots.set(id, { shelf, path });
    return remembered(this.files, id, () => ({
      id,
      name: posix.basename(path).replace(EXTENSION, ''),
      file: shelf.origin === 'model' ? path : id,
      text,
      origin: shelf.origin,
      inCatalog: posix.dirname(path) === WORKFLOWS_FOLDER,
    }));
  }

  /** The workflow files of a folder, by name. */
  private listing({ shelf, path }: Spot): Map<string, string[]> {
    return remembered(this.listings, shelf.prefix + path, () => {
      const byName = new Map<string, string[]>();
      for (const file of shelf.list(path)) {
        const isWorkflow = path === SCRIPTS_FOLDER ? file.endsWith('.js') : EXTENSION.test(file);
        if (isWorkflow) remembered(byName, file.replace(EXTENSION, ''), () => []).push(file);
      }
      return byName;
    });
  }

  /** Each file of a folder that has this name, whatever its extension. */
  allNamed(folder: Spot, name: string): SourceFile[] {
    // One name is not worth listing a large folder for, and a file that an editor has not saved yet is in no listing.
    const extensions = folder.path === SCRIPTS_FOLDER ? ['js'] : ['yaml', 'yml', 'js'];
    const listed = this.listings.get(folder.shelf.prefix + folder.path)?.get(name);
    const files = listed ?? extensions.map((extension) => `${name}.${extension}`);
    const opened = files.map((file) => this.open({ shelf: folder.shelf, path: posix.join(folder.path, file) }));
    return opened.filter((file) => file !== undefined);
  }

  private inFolder(folder: Spot, name: string): SourceFile | undefined {
    const all = this.allNamed(folder, name);
    // Outside the catalog, a `.js` file beside a YAML file of its name is most likely a program that it runs.
    const files = all.length > 1 && folder.path !== WORKFLOWS_FOLDER ? all.filter((file) => !isScript(file)) : all;
    if (files.length < 2) return files[0];
    const paths = files.map(({ file }) => file).sort();
    throw new NotFound(`The name "${name}" stands for ${paths.join(' and for ')}.`, 'Keep one, or rename the other.');
  }

  namesIn(folder: Spot): string[] {
    return [...this.listing(folder).keys()].sort();
  }

  /** The project's files come before the built-ins for a built-in caller too, so that one can be replaced alone. */
  private foldersFor({ shelf, path }: Spot): Spot[] {
    const { project, builtin } = this.shelves;
    const catalog = { shelf: shelf.origin === 'remote' ? shelf : project, path: WORKFLOWS_FOLDER };
    const folder = posix.dirname(path);
    const isElsewhere = shelf !== builtin && (shelf !== catalog.shelf || folder !== catalog.path);
    const beside = isElsewhere ? [{ shelf, path: folder }] : [];
    return [...beside, catalog, { ...catalog, path: SCRIPTS_FOLDER }, { shelf: builtin, path: 'workflows' }];
  }

  names(from: Spot): string[] {
    return remembered(this.namesByFolder, from.shelf.prefix + posix.dirname(from.path), () =>
      [...new Set(this.foldersFor(from).flatMap((folder) => this.namesIn(folder)))].sort(),
    );
  }

  named(name: string, from: Spot): SourceFile {
    for (const folder of this.foldersFor(from)) {
      const file = this.inFolder(folder, name);
      if (file) return file;
    }
    if (this.names(from).includes(name))
      throw new NotFound(`The workflow "${name}" is a folder, or a link that leads nowhere.`, 'Make it a file.');
    const create = `Create ${WORKFLOWS_FOLDER}/${name}.yaml, or see "heddle list" for the names.`;
    throw new NotFound(`There is no workflow "${name}".`, suggest(name, this.names(from), create));
  }

  /** The names with a `NAME@IMPL` file, in the catalog or beside a workflow that has been looked up. */
  implemented(): string[] {
    const names = new Set([this.spotOf(undefined), ...this.spots.values()].map((spot) => this.names(spot)));
    const implementations = [...names].flatMap((list) => list.filter((name) => name.indexOf('@') > 0));
    return [...new Set(implementations.map((name) => name.slice(0, name.indexOf('@'))))];
  }

  /** Beside the caller, else in its workspace. */
  atPath(target: string, from: Spot): SourceFile {
    const at = (shelf: Shelf, path: string): SourceFile | undefined => this.open({ shelf, path: shelf.admit(path) });
    const beside = isAbsolute(target) ? undefined : at(from.shelf, posix.join(posix.dirname(from.path), target));
    // From the workspace's root such a path leads outside, which would hide that the file is merely missing.
    const file = beside ?? (target.startsWith('../') ? undefined : at(this.workspaceOf(from), target));
    if (file) return file;
    throw new NotFound(
      `There is no file ${target}, beside the caller or in the workspace.`,
      'Correct the path. If an earlier step writes the file, add "generated: true" to the call.',
    );
  }

  /** A file that a person named, which may be anywhere. One outside the project brings its own folder along. */
  given(target: string, { cwd, root, maxFileMb }: { cwd: string; root: string; maxFileMb: number }): SourceFile {
    const found = [resolve(cwd, target), resolve(root, target)].find((path) => existsSync(path));
    if (found) {
      const folder = realpathSync.native(dirname(found));
      const way = pathFrom(root, folder);
      const shelf =
        way === undefined ? diskShelf(folder, `${relative(root, folder)}/`, maxFileMb) : this.shelves.project;
      const file = this.open({ shelf, path: posix.join(way ?? '', basename(found)) });
      if (file) return file;
    }
    throw new NotFound(`There is no file ${target}.`, 'Correct the path, or see "heddle list" for the names.');
  }

  remote(shelf: Shelf, name: string, repository: string): SourceFile {
    const folder = { shelf, path: WORKFLOWS_FOLDER };
    const file = isPath(name) ? this.open({ shelf, path: shelf.admit(name) }) : this.inFolder(folder, name);
    if (file) return file;
    const hint = suggest(name, this.namesIn(folder), `It has to be ${WORKFLOWS_FOLDER}/${name}.yaml there.`);
    throw new NotFound(`${repository} has no workflow "${name}".`, hint);
  }

  /** Heddle reads the file itself, so the call needs no permit for that one. */
  generated(path: string, from: { workspace: string; authority: Authority; maxFileMb: number }): SourceFile {
    const { workspace, authority, maxFileMb } = from;
    const unrestricted = diskShelf(workspace, '', maxFileMb);
    const real = unrestricted.admit(path);
    const text = unrestricted.read(real);
    const shelf = diskShelf(workspace, 'generated:', maxFileMb, authority);
    const file = text === undefined ? undefined : this.open({ shelf, path: real }, text);
    if (file) return file;
    throw new NotFound(`${path} has not been written.`, 'An earlier step has to write it before the call is reached.');
  }
}
