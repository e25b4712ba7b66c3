import { missingAdapters } from '../agents/backends/acp/installed.ts';
import { availableModels, modelProblem, NO_MODEL_HELP } from '../agents/providers/available.ts';
import { HeddleError } from '../program/errors.ts';
import { DEFAULT_SETTINGS, type Settings } from '../program/settings.ts';
import { type SigningKey, signingKey } from '../store/key.ts';
import { sandboxState } from '../workspace/sandbox.ts';
import type { Health } from './api.ts';
import { type Context, catalogOf } from './context.ts';

export async function healthOf(context: Context): Promise<Health> {
  const { home, env } = context;
  const problems: string[] = [];
  let settings: Settings = DEFAULT_SETTINGS;
  try {
    ({ settings } = catalogOf(context));
  } catch (error) {
    if (!(error instanceof HeddleError)) throw error;
    problems.push(error.message);
  }
  const available = availableModels(env, settings);
  const models = settings.model ?? available.slice(0, 1);
  if (models.length === 0) problems.push(...missingAdapters(settings, env), NO_MODEL_HELP);
  problems.push(...models.flatMap((name) => modelProblem(name, settings, env) ?? []));
  const sandbox = await sandboxState(settings, env);
  let key: SigningKey | undefined;
  try {
    const cluster = await context.cluster();
    key = await cluster?.key();
    await cluster?.temporal();
  } catch (error) {
    if (!(error instanceof HeddleError)) throw error;
    if (!problems.includes(error.message)) problems.push(error.message);
  }
  return { home, sandbox, model: models[0], problems, available, signer: (key ?? signingKey(home)).signer };
}
