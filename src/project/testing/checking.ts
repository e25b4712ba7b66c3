import { diagnose, nearest, type Text } from '../../language/diagnostics.ts';
import { parseTest } from '../../language/test-file.ts';
import type { Diagnostic } from '../../program/errors.ts';
import { type Program, stepsOf } from '../../program/program.ts';
import type { TestCase } from '../../program/test-case.ts';
import { type Context, catalogOf } from '../context.ts';

/** A test, or the faults of its file. The context's `cwd` is the folder of that file. */
export function checkTest(context: Context, source: Text): { test?: TestCase; diagnostics: Diagnostic[] } {
  const { test, at = 0, diagnostics } = parseTest(source);
  // A remote workflow may be merely not fetched yet.
  const found = test && !test.workflow.startsWith('registry:') && catalogOf(context).workflow(test.workflow);
  if (!found || !('missing' in found)) return { test, diagnostics };
  return { diagnostics: [diagnose(source, { code: 'COMP-001', at, message: found.missing, hint: found.hint })] };
}

/** A key may name what only a run can tell, such as a script's agent, so only one that is nearly a step's is doubted. */
export function misspeltKeys({ answers, decisions }: TestCase, program: Program): string[] {
  const names = new Set(stepsOf(program).map(({ name }) => name));
  return Object.keys({ ...answers, ...decisions }).flatMap((key) => {
    const isDoubtful = /^[\w-]+$/.test(key) && !names.has(key) && !Object.hasOwn(program.tools, key);
    const meant = isDoubtful && nearest(key, names);
    return meant ? `No step is named "${key}". Did you mean "${meant}"?` : [];
  });
}
