import { parseWorkflow } from '../language/workflow.ts';
import type { Limits } from '../program/settings.ts';
import { isScript, type SourceFile } from './sources.ts';

const WANTED = new Error('A script has to be parsed inside withParsers');
let scripts: typeof import('../language/javascript/parse.ts') | undefined;

export function parseSource(source: SourceFile, limits: Limits): ReturnType<typeof parseWorkflow> {
  if (!isScript(source)) return parseWorkflow(source, limits);
  if (!scripts) throw WANTED;
  return scripts.parseScript(source, limits);
}

async function loadScriptParser(): Promise<void> {
  scripts ??= await import('../language/javascript/parse.ts');
}

/** The JavaScript parser is large, so only a script loads it. One that is not among `files` restarts the work. */
export async function withParsers<T>(files: SourceFile[], work: () => T | Promise<T>): Promise<T> {
  if (files.some(isScript)) await loadScriptParser();
  try {
    return await work();
  } catch (error) {
    if (error !== WANTED) throw error;
    await loadScriptParser();
    return work();
  }
}
