import type { Catalog } from '../../catalog/catalog.ts';
import { toolContract } from '../../check/check.ts';
import { interfaceOf } from '../../check/interface.ts';
import type { SourceFile } from '../../check/sources.ts';
import { refusalFor } from '../../program/errors.ts';
import { type Program, type Workflow, workflowOf } from '../../program/program.ts';
import type { CatalogEntry, Explanation, Parameters } from '../api.ts';
import { type Context, catalogOf } from '../context.ts';
import { programOf, soundPrograms, sourceOf } from './checking.ts';

function filesOf(catalog: Catalog): SourceFile[] {
  return catalog.workflowNames().flatMap((name) => {
    const file = catalog.workflow(name);
    return 'missing' in file ? [] : [file];
  });
}

function implementationsOf(catalog: Catalog, name: string): string[] {
  const prefix = `${name}@`;
  return catalog.workflowNames().flatMap((other) => (other.startsWith(prefix) ? other.slice(prefix.length) : []));
}

function explanationOf(catalog: Catalog, { name, description, inputs, contract }: Workflow): Explanation {
  const implementations = implementationsOf(catalog, name);
  return { name, description, kind: 'workflow', parameters: inputs, implementations, ...contract };
}

export function listWorkflows(context: Context): Promise<CatalogEntry[]> {
  const catalog = catalogOf(context);
  const entries = catalog.workflowNames().map(async (name) => {
    const file = catalog.workflow(name);
    if ('missing' in file) return { name, description: '', builtin: false, broken: true };
    const { description, diagnostics } = await interfaceOf(file, catalog.settings.limits);
    const broken = refusalFor(diagnostics) !== undefined;
    return { name: file.name, description, builtin: catalog.isBuiltin(file), broken };
  });
  return Promise.all(entries);
}

export async function parametersOf(context: Context, target: string): Promise<Parameters> {
  const catalog = catalogOf(context);
  const file = await sourceOf(catalog, target);
  const { description, inputs, diagnostics } = await interfaceOf(file, catalog.settings.limits);
  const refusal = refusalFor(diagnostics);
  if (refusal) throw refusal;
  return { name: file.name, description, parameters: inputs, implementations: implementationsOf(catalog, file.name) };
}

export async function programNamed(context: Context, target: string): Promise<Program> {
  const catalog = catalogOf(context);
  return programOf(catalog, await sourceOf(catalog, target));
}

async function derived(context: Context, catalog: Catalog, callable: string): Promise<Explanation> {
  const tool = catalog.tools.find(({ name }) => name === callable);
  if (tool && 'missing' in catalog.workflow(callable)) {
    const { name, description } = tool;
    return { name, description, kind: 'tool', parameters: [], implementations: [], ...toolContract(tool) };
  }
  const program = await programOf(catalog, await sourceOf(catalog, callable));
  const explanation = explanationOf(catalog, workflowOf(program));
  if (!explanation.effects.agents) return explanation;
  return { ...explanation, backends: await (await import('../runs/backends.ts')).backendsOf(program, context.env) };
}

/** The check knows nothing of this machine, and whether commands are sandboxed depends on it. */
export async function explain(context: Context, callable: string): Promise<Explanation> {
  const catalog = catalogOf(context);
  const explanation = await derived(context, catalog, callable);
  const { guarantees, bounds } = explanation;
  if (!guarantees.sandboxed || bounds.commands === 0) return explanation;
  const { state } = await (await import('../../workspace/sandbox/sandbox.ts')).sandboxState(
    catalog.settings,
    context.env,
  );
  return { ...explanation, guarantees: { ...guarantees, sandboxed: state === 'on' } };
}

export async function callables(context: Context): Promise<Explanation[]> {
  const catalog = catalogOf(context);
  const files = filesOf(catalog).filter(({ name }) => !name.includes('@'));
  return (await soundPrograms(catalog, files)).map((program) => explanationOf(catalog, workflowOf(program)));
}
