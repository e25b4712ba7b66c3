import type { Range } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import type { FileKind } from '../language/json-schemas.ts';
import { parseWorkflow } from '../language/workflow.ts';
import type { Draft } from '../project/workflows/draft.ts';

/** One of Heddle's files, as the editor has it now. */
export interface OpenFile {
  document: TextDocument;
  kind: FileKind | 'script';
  root: string;
  /** A real path. */
  path: string;
  /** The project, with this text in the file's place. */
  draft(text?: string): Promise<Draft>;
}

export interface Span {
  start: number;
  end: number;
}

export type Change = Span & { text: string };

export function rangeOf({ document }: Pick<OpenFile, 'document'>, { start, end }: Span): Range {
  return { start: document.positionAt(start), end: document.positionAt(end) };
}

/** An editor sends every YAML file, and outside Heddle's folders only its content tells whether one is Heddle's. */
export function kindOf(path: string, text: string): OpenFile['kind'] | undefined {
  if (/\/\.(heddle|claude)\/workflows\/.*\.js$/.test(path)) return 'script';
  if (!/\.ya?ml$/.test(path)) return undefined;
  if (path.endsWith('/.heddle/config.yaml')) return 'config';
  if (path.includes('/.heddle/workflows/')) return 'workflow';
  if (path.includes('/.heddle/tests/')) return 'test';
  if (/^workflow: *\S/m.test(text) && /^(answers|decisions|expect):/m.test(text)) return 'test';
  const steps = /^steps:/m.test(text) ? parseWorkflow({ file: path, text }).syntax?.steps : undefined;
  return steps?.some(({ kind }) => kind !== 'broken') ? 'workflow' : undefined;
}
