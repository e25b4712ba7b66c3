import { missingAdapters } from '../agents/backends/acp/installed.ts';
import { availableModels, modelProblem, NO_MODEL_HELP } from '../agents/providers/available.ts';
import { readCluster } from '../catalog/catalog.ts';
import type { ClusterSettings } from '../program/cluster.ts';
import { HeddleError } from '../program/errors.ts';
import { DEFAULT_SETTINGS, type Settings } from '../program/settings.ts';
import { signingKey } from '../store/key.ts';
import { sandboxState, withAdvice } from '../workspace/sandbox/sandbox.ts';
import type { Health } from './api.ts';
import { type Context, catalogOf } from './context.ts';

async function tryCluster(context: Context, { name }: ClusterSettings): Promise<Pick<Health, 'cluster' | 'signer'>> {
  let signer: string | undefined;
  try {
    const cluster = await context.cluster();
    signer = (await cluster?.key())?.signer;
    await cluster?.temporal();
    return { cluster: { name }, signer };
  } catch (error) {
    if (!(error instanceof HeddleError)) throw error;
    return { cluster: { name, problem: error.message }, signer };
  }
}

export async function healthOf(context: Context): Promise<Health> {
  const { home, env } = context;
  const problems: string[] = [];
  let settings: Settings = DEFAULT_SETTINGS;
  let cluster: ClusterSettings | undefined;
  try {
    ({ settings } = catalogOf(context));
    cluster = readCluster(context.root);
  } catch (error) {
    if (!(error instanceof HeddleError)) throw error;
    problems.push(error.message);
  }
  const available = availableModels(env, settings);
  const models = settings.model ?? available.slice(0, 1);
  if (models.length === 0) problems.push(...missingAdapters(settings, env), NO_MODEL_HELP);
  problems.push(...models.flatMap((name) => modelProblem(name, settings, env) ?? []));
  const found = await sandboxState(settings, env);
  const sandbox = { ...found, detail: withAdvice(found) };
  const rest = cluster ? await tryCluster(context, cluster) : { signer: signingKey(home).signer };
  return { home, sandbox, model: models[0], problems, available, ...rest };
}
