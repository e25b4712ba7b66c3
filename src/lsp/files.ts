import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import type { Project } from '../project/api.ts';
import { openProject } from '../project/project.ts';
import { kindOf, type OpenFile } from './open-file.ts';

/** A file that was never saved may have no folder yet either. */
function nearestFolder(path: string): string {
  return existsSync(dirname(path)) ? dirname(path) : nearestFolder(dirname(path));
}

function realPathOf(uri: string): string | undefined {
  if (!uri.startsWith('file:///')) return undefined;
  const path = fileURLToPath(uri);
  const folder = nearestFolder(path);
  return join(realpathSync.native(folder), dirname(path).slice(folder.length), basename(path));
}

/** The open documents that are Heddle's, each in the project that it belongs to. One editor may have several. */
export class Files {
  readonly #projects = new Map<string, Project>();
  readonly #open = new Map<string, OpenFile>();

  #projectAt(path: string): Project {
    const found = openProject({ cwd: nearestFolder(path) });
    if (!this.#projects.has(found.root)) this.#projects.set(found.root, found);
    return this.#projects.get(found.root) as Project;
  }

  /** A file that was Heddle's stays so while it is half typed. */
  update(document: TextDocument): void {
    if (this.#open.has(document.uri)) return;
    const path = realPathOf(document.uri);
    const kind = path && kindOf(path, document.getText());
    if (!path || !kind) return;
    const project = this.#projectAt(path);
    const draft: OpenFile['draft'] = (text = document.getText()) => {
      const texts = this.all().map((file): [string, string] => [file.path, file.document.getText()]);
      return project.draft(path, new Map([...texts, [path, text]]), kind === 'test' ? kind : 'workflow');
    };
    this.#open.set(document.uri, { document, kind, path, root: project.root, draft });
  }

  close(uri: string): void {
    this.#open.delete(uri);
  }

  get(uri: string): OpenFile | undefined {
    return this.#open.get(uri);
  }

  all(): OpenFile[] {
    return [...this.#open.values()];
  }
}
