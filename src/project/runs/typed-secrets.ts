import { type Json, mapStrings } from '../../schema/json.ts';
import { maskerOf } from '../../workspace/mask.ts';
import { type SecretSources, secretsOf } from '../../workspace/secrets.ts';
import type { Context } from '../context.ts';
import { loadState } from './stored.ts';

// What a person types is stored and shown to models, so it is masked as it comes in, as a command's output is.

export function typedMasker(sources: SecretSources): <T extends Json>(value: T) => T {
  const { values } = secretsOf(sources.env, sources.secrets, sources.settings);
  const { mask } = maskerOf(values);
  return (value) => (values.length === 0 ? value : (mapStrings(value, mask) as typeof value));
}

/** Whether it holds the value of any variable, whichever of them turn out to be secrets. */
export function mayHoldSecret(typed: Json, { env, settings }: Omit<SecretSources, 'secrets'>): boolean {
  const texts: string[] = [];
  mapStrings(typed, (text) => {
    texts.push(text);
    return text;
  });
  if (!texts.some(Boolean)) return false;
  const { values } = secretsOf(env, Object.keys(env), settings);
  return values.some((value) => texts.some((text) => text.includes(value)));
}

/** For feedback, an answer or a word of steering. */
export async function saidTo<T extends Json>(context: Context, run: string, said: T): Promise<T> {
  const store = await context.store();
  const [{ start }, { settings }] = await Promise.all([loadState(store, run), store.program(run)]);
  return typedMasker({ env: context.env, secrets: start.secrets, settings })(said);
}
