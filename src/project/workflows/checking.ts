import type { Catalog } from '../../catalog/catalog.ts';
import { WORKFLOWS_FOLDER } from '../../catalog/places.ts';
import { check, faultsOf } from '../../check/check.ts';
import type { SourceFile } from '../../check/sources.ts';
import type { Arrival } from '../../engine/host.ts';
import { type Diagnostic, HeddleError } from '../../program/errors.ts';
import type { Program } from '../../program/program.ts';
import { type Context, catalogOf } from '../context.ts';

/** The file of a workflow that a person named. */
export async function sourceOf(catalog: Catalog, target: string): Promise<SourceFile> {
  if (typeof target !== 'string') throw new HeddleError('RUN-011', 'Give a workflow by its name or its path.');
  const found = await catalog.withRemotes(() => catalog.workflow(target));
  if ('missing' in found) throw new HeddleError('COMP-001', `${found.missing} ${found.hint}`);
  return found;
}

export async function programOf(catalog: Catalog, source: SourceFile, arrival?: Arrival): Promise<Program> {
  return (await catalog.withRemotes(() => check(catalog, [source], { arrival }))).program(source);
}

/** The programs of those files that pass their check. */
export async function soundPrograms(catalog: Catalog, files: SourceFile[]): Promise<Program[]> {
  const checked = await catalog.withRemotes(() => check(catalog, files));
  return files.flatMap((file) => {
    try {
      return checked.program(file);
    } catch (error) {
      if (error instanceof HeddleError) return [];
      throw error;
    }
  });
}

/** The workflows that are listed and cannot be opened. */
function unreadable(catalog: Catalog): Diagnostic[] {
  return catalog.workflowNames().flatMap((name) => {
    const found = catalog.workflow(name);
    if (!('missing' in found)) return [];
    const place = { file: `${WORKFLOWS_FOLDER}/${name}`, line: 1, column: 1, source: '' };
    return [{ code: 'PARSE-001', severity: 'error', message: found.missing, hint: found.hint, ...place }];
  });
}

export async function checkFiles(context: Context, targets: string[], strict: boolean): Promise<Diagnostic[]> {
  let diagnostics: Diagnostic[];
  try {
    const catalog = catalogOf(context);
    const roots = targets.length > 0 ? [] : catalog.projectFiles();
    for (const target of targets) roots.push(await sourceOf(catalog, target));
    diagnostics = await catalog.withRemotes(() => faultsOf(catalog, roots));
    if (targets.length === 0) diagnostics.push(...unreadable(catalog));
  } catch (error) {
    // A broken config is a finding like any other.
    if (!(error instanceof HeddleError && error.failure.diagnostics)) throw error;
    ({ diagnostics } = error.failure);
  }
  return strict ? diagnostics.map((diagnostic) => ({ ...diagnostic, severity: 'error' })) : diagnostics;
}
