import type { Catalog } from '../catalog/catalog.ts';
import { check } from '../check/check.ts';
import type { SourceFile } from '../check/sources.ts';
import type { Arrival } from '../engine/host.ts';
import { type Diagnostic, HeddleError } from '../program/errors.ts';
import type { Program } from '../program/program.ts';
import { type Context, catalogOf } from './context.ts';

/** The file of a workflow that a person named. */
export function sourceOf(catalog: Catalog, target: string): SourceFile {
  const found = catalog.workflow(target);
  if ('missing' in found) throw new HeddleError('COMP-001', `${found.missing} ${found.hint}`);
  return found;
}

export async function programOf(catalog: Catalog, source: SourceFile, arrival?: Arrival): Promise<Program> {
  return (await check(catalog, [source], { arrival })).program(source);
}

export async function checkFiles(context: Context, targets: string[], strict: boolean): Promise<Diagnostic[]> {
  let diagnostics: Diagnostic[];
  try {
    const catalog = catalogOf(context);
    await catalog.prepare();
    const roots = targets.length > 0 ? targets.map((target) => sourceOf(catalog, target)) : catalog.projectFiles();
    ({ diagnostics } = await check(catalog, roots));
  } catch (error) {
    // A broken config is a finding like any other.
    if (!(error instanceof HeddleError && error.failure.diagnostics)) throw error;
    ({ diagnostics } = error.failure);
  }
  return strict ? diagnostics.map((diagnostic) => ({ ...diagnostic, severity: 'error' })) : diagnostics;
}
