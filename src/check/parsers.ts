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

/** The JavaScript parser is large, so it is loaded when the first script is met, and the work starts again. */
export async function withParsers<T>(work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error !== WANTED) throw error;
    scripts = await import('../language/javascript/parse.ts');
    return work();
  }
}
