import { posix } from 'node:path';
import type { RoleSource } from '../check/sources.ts';
import { suggest } from '../language/diagnostics.ts';
import { encodingFault } from '../language/encoding.ts';
import { splitFrontMatter } from '../language/front-matter.ts';
import { headOf } from '../program/head.ts';
import type { Skill } from '../program/program.ts';
import { remembered } from '../schema/memory.ts';
import { NotFound, type Shelf, type Spot } from './shelf.ts';
import type { Shelves } from './workflows.ts';

type Kind = 'agents' | 'skills';

interface Document {
  id: string;
  name: string;
  description: string;
  body: string;
}

const SUMMARY_CHARACTERS = 200;
const NOUN = { agents: 'agent', skills: 'skill' };

function layouts(kind: Kind, stem: string): string[] {
  return kind === 'agents' ? [`${stem}.md`] : [`${stem}.md`, `${stem}/SKILL.md`];
}

/** For a file that does not describe itself. */
function firstLine(body: string): string {
  return headOf(/[^\s#].*/.exec(body)?.[0] ?? '', SUMMARY_CHARACTERS);
}

/** Roles and skills: Markdown files, with optional front matter. */
export class Prompts {
  private readonly shelves: Shelves;
  private readonly maxFileMb: number;
  private readonly documents = new Map<string, Document>();
  private readonly roles = new Map<string, RoleSource>();
  private readonly nameLists = new Map<string, string[]>();

  constructor(shelves: Shelves, maxFileMb: number) {
    this.shelves = shelves;
    this.maxFileMb = maxFileMb;
  }

  private open({ shelf, path }: Spot, id: string, name: string): Document | undefined {
    const text = shelf.read(path);
    if (text === undefined) return undefined;
    return remembered(this.documents, `${shelf.prefix}${path}\n${id}`, () => {
      if (Buffer.byteLength(text) > this.maxFileMb * 1024 * 1024) {
        throw new NotFound(`${path} is over ${this.maxFileMb} MB.`, 'Shorten it, or raise "limits.max_file_mb".');
      }
      const fault = encodingFault(text);
      if (fault) throw new NotFound(`${path} is not UTF-8.`, fault.hint);
      const { data, body } = splitFrontMatter(text);
      const description = typeof data.description === 'string' ? data.description.trim() : firstLine(body);
      return { id, name, description, body: body.trim() };
    });
  }

  private foldersFor(kind: Kind, shelf: Shelf): Spot[] {
    const { project, builtin } = this.shelves;
    const own = shelf.origin === 'remote' ? [{ shelf, path: `.heddle/${kind}` }] : [];
    const claude = kind === 'agents' ? [{ shelf: project, path: '.claude/agents' }] : [];
    return [...own, { shelf: project, path: `.heddle/${kind}` }, ...claude, { shelf: builtin, path: kind }];
  }

  private namesIn(kind: Kind, { shelf, path }: Spot): string[] {
    return shelf.list(path).flatMap((entry) => {
      if (entry.endsWith('.md')) return entry.slice(0, -'.md'.length);
      return kind === 'skills' && shelf.list(`${path}/${entry}`).includes('SKILL.md') ? entry : [];
    });
  }

  /** A remote workflow gets the project's version of a built-in, and nothing else of the project's. */
  names(kind: Kind, shelf: Shelf): string[] {
    return remembered(this.nameLists, `${kind} ${shelf.prefix}`, () => {
      const folders = this.foldersFor(kind, shelf).filter(
        (folder) => shelf.origin !== 'remote' || folder.shelf !== this.shelves.project,
      );
      return [...new Set(folders.flatMap((folder) => this.namesIn(kind, folder)))].sort();
    });
  }

  private named(kind: Kind, name: string, shelf: Shelf): Document {
    const names = this.names(kind, shelf);
    for (const folder of names.includes(name) ? this.foldersFor(kind, shelf) : []) {
      const id = folder.shelf.origin === 'remote' ? `${folder.shelf.prefix}${name}` : name;
      for (const path of layouts(kind, `${folder.path}/${name}`)) {
        const document = this.open({ shelf: folder.shelf, path }, id, name);
        if (document) return document;
      }
    }
    const create = `Use one of ${names.join(', ')}, or create .heddle/${kind}/${name}.md.`;
    throw new NotFound(`There is no ${NOUN[kind]} "${name}".`, suggest(name, names, create));
  }

  /** The file that defines a name for the project, with its shelf's prefix. */
  fileOf(kind: Kind, name: string): string | undefined {
    const paths = (folder: Spot): string[] => layouts(kind, `${folder.path}/${name}`);
    const spots = name.includes('/')
      ? [name, ...layouts(kind, name)].map((path) => ({ shelf: this.shelves.project, path }))
      : this.foldersFor(kind, this.shelves.project).flatMap((folder) =>
          paths(folder).map((path) => ({ ...folder, path })),
        );
    const found = spots.find(({ shelf, path }) => shelf.read(path) !== undefined);
    return found && found.shelf.prefix + found.path;
  }

  role(name: string, shelf: Shelf): RoleSource {
    return remembered(this.roles, `${shelf.prefix}\n${name}`, () => {
      const { body, ...role } = this.named('agents', name, shelf);
      return { ...role, prompt: body };
    });
  }

  skill(name: string, workspace: Shelf): Skill & { id: string } {
    if (!name.includes('/')) return this.named('skills', name, workspace);
    for (const spelling of [name, ...layouts('skills', name)]) {
      const path = workspace.admit(spelling);
      const short = posix.basename(path.replace(/(?:\/SKILL)?\.md$/, ''));
      const document = this.open({ shelf: workspace, path }, `${workspace.prefix}./${path}`, short);
      if (document) return document;
    }
    throw new NotFound(
      `There is no skill at ${name}.`,
      'A name with a "/" is the workspace path of a Markdown file, or of a folder with a SKILL.md.',
    );
  }
}
