import { basename, relative, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { DiagnosticSeverity, type Diagnostic as Mark, type Range } from 'vscode-languageserver';
import { parseConfig } from '../language/config.ts';
import { type Diagnostic, HeddleError } from '../program/errors.ts';
import { type OpenFile, rangeOf } from './open-file.ts';
import { symbolsOf } from './symbols.ts';

/** A finding has a start and no end, so it marks the reference, the quoted text or the word that starts there. */
const TOKEN = /^(?:\{\{.*?\}\}|"[^"]*"|'[^']*'|[\w\p{L}\p{M}./@#-]+|.)/u;

function extent({ line, column, source }: Diagnostic): Range {
  const start = { line: line - 1, character: column - 1 };
  const { length } = TOKEN.exec(source.slice(start.character))?.[0] ?? '';
  return { start, end: { ...start, character: start.character + length } };
}

function markOf(diagnostic: Diagnostic): Mark {
  const { severity, code, message, hint } = diagnostic;
  return {
    range: extent(diagnostic),
    severity: severity === 'error' ? DiagnosticSeverity.Error : DiagnosticSeverity.Warning,
    code,
    source: 'heddle',
    message: `${message} ${hint}`.trim(),
  };
}

/** An error in a callee or in the config stops this workflow too, so each such file is marked once: at its call, if any. */
function marksOfOthers(file: OpenFile, errors: Diagnostic[]): Mark[] {
  const firsts = new Map(errors.toReversed().map((error) => [error.file, error]));
  const calls = firsts.size > 0 ? symbolsOf(file).filter(({ kind }) => kind === 'workflow') : [];
  const stem = (path: string): string => basename(path).replace(/\.\w+$/, '');
  return Array.from(firsts.values(), (error) => {
    const call = calls.find(({ name }) => stem(name) === stem(error.file));
    const location = { uri: pathToFileURL(resolve(file.root, error.file)).href, range: extent(error) };
    return {
      ...markOf(error),
      range: rangeOf(file, call ?? { start: 0, end: 0 }),
      message: `${error.file}:${error.line} has an error, so this workflow cannot run: ${error.message}`,
      relatedInformation: [{ location, message: error.message }],
    };
  });
}

async function findingsOf(file: OpenFile, name: string): Promise<Diagnostic[]> {
  if (file.kind === 'config') return parseConfig({ file: name, text: file.document.getText() }).diagnostics;
  try {
    return (await (await file.draft()).check()).diagnostics;
  } catch (error) {
    if (error instanceof HeddleError && error.failure.diagnostics) return error.failure.diagnostics;
    throw error;
  }
}

export async function marksOf(file: OpenFile): Promise<Mark[]> {
  const name = relative(file.root, file.path);
  const findings = await findingsOf(file, name);
  const others = findings.filter((one) => one.file !== name && one.severity === 'error');
  return [...findings.filter((one) => one.file === name).map(markOf), ...marksOfOthers(file, others)];
}
