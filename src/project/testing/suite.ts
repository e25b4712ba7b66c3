import { existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { TESTS_FOLDER } from '../../catalog/places.ts';
import { bytesToRead, readText } from '../../catalog/shelf.ts';
import { HeddleError } from '../../program/errors.ts';
import { DEFAULT_LIMITS } from '../../program/settings.ts';
import { type Context, catalogOf } from '../context.ts';
import { soundPrograms } from '../workflows/checking.ts';
import { checkTest } from './checking.ts';
import { play } from './playing.ts';
import type { TestOptions, TestReport, TestResult } from './report.ts';
import { onStage, type Stage } from './stage.ts';

export function testsIn(folder: string): string[] {
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
  return names
    .filter((name) => /(^|\/)[^./][^/]*\.ya?ml$/.test(name))
    .sort()
    .map((name) => join(folder, name));
}

/** A file, a folder of them, or the name of one of the project's tests. */
function testsNamed({ cwd, root }: Context, target: string): string[] {
  const inProject = ['', '.yaml', '.yml'].map((extension) => join(root, TESTS_FOLDER, target + extension));
  const path = [resolve(cwd, target), ...inProject].find((one) => existsSync(one));
  const files = path && statSync(path).isDirectory() ? testsIn(path) : [path ?? []].flat();
  if (files.length > 0) return files;
  throw new HeddleError(
    'RUN-011',
    `There is no test ${target}. Name a YAML file, or a folder such as ${TESTS_FOLDER}.`,
  );
}

/** Runs the test that `text` holds, as if it stood at `path`. */
export async function resultOf(stage: Stage, path: string, text: string): Promise<TestResult> {
  const began = performance.now();
  const file = relative(stage.context.root, path);
  const { test, diagnostics } = checkTest({ ...stage.context, cwd: dirname(path) }, { file, text });
  const broken = { problems: ['The test file has faults.'], diagnostics, warnings: [], path: [] };
  const outcome = test ? await play(stage, test, path) : broken;
  const passed = outcome.problems.length === 0;
  return { file, workflow: test?.workflow, passed, ...outcome, duration_ms: Math.round(performance.now() - began) };
}

/** A workflow with no test has taken none of its routes. One that does not check is for the check to report. */
async function includeProject({ context, routes }: Stage): Promise<void> {
  const catalog = catalogOf(context);
  for (const program of await soundPrograms(catalog, catalog.projectFiles())) routes.include(program);
}

export function runTests(context: Context, targets: string[], { signal, onResult }: TestOptions): Promise<TestReport> {
  const named = targets.flatMap((target) => testsNamed(context, target));
  const paths = targets.length > 0 ? [...new Set(named)] : testsIn(join(context.root, TESTS_FOLDER));
  return onStage(context, signal, async (stage) => {
    if (targets.length === 0) await includeProject(stage);
    const tests: TestResult[] = [];
    for (const path of paths) {
      const result = await resultOf(stage, path, readText(path, bytesToRead(DEFAULT_LIMITS.max_file_mb)) ?? '');
      if (signal?.aborted) break;
      tests.push(result);
      onResult?.(result);
    }
    const passed = tests.length === paths.length && tests.every((result) => result.passed);
    return { passed, tests, coverage: stage.routes.report() };
  });
}
