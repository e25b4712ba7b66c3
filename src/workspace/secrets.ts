import { HeddleError } from '../program/errors.ts';
import type { Settings } from '../program/settings.ts';
import type { Env, Site } from './site.ts';

const WELL_KNOWN = [
  'ANTHROPIC_API_KEY',
  'ANTHROPIC_AUTH_TOKEN',
  'CLAUDE_CODE_OAUTH_TOKEN',
  'OPENAI_API_KEY',
  'CODEX_API_KEY',
  'GOOGLE_API_KEY',
  'GOOGLE_GENERATIVE_AI_API_KEY',
  'GEMINI_API_KEY',
  'OPENROUTER_API_KEY',
  'OLLAMA_API_KEY',
  'GITHUB_TOKEN',
  'GH_TOKEN',
];
const OWN_SECRET = /^HEDDLE_(?!STEP_KEY$).*(KEY|TOKEN|SECRET|PASSWORD)/;
const SHORTEST_SECRET = 4;
/** A local model's key is often a word such as `none`, and masking that would damage ordinary text. */
const SHORTEST_KEY = 8;

export interface Secrets {
  /** These reach only the steps that name them. */
  names: Set<string>;
  /** Each spelling to mask, longest first. */
  values: string[];
}

/** What tells a run's secrets. Without `settings`, a local model's key such as `none` would count as one. */
export type SecretSources = Pick<Site, 'env' | 'secrets' | 'settings'>;

export function secretsOf(env: Env, named: Iterable<string>, settings: Settings): Secrets {
  const keys = new Set([
    ...WELL_KNOWN,
    ...Object.values(settings.providers).flatMap((provider) => provider.api_key_env ?? []),
    ...Object.keys(env).filter((name) => OWN_SECRET.test(name)),
  ]);
  const servers = Object.values(settings.mcp_servers);
  const agents = Object.values(settings.acp_agents);
  const names = new Set([...keys, ...named, ...[...servers, ...agents].flatMap(({ secrets }) => secrets)]);
  const values = [...names].flatMap((name) => {
    const value = env[name]?.trim() ?? '';
    if (value.length < (keys.has(name) ? SHORTEST_KEY : SHORTEST_SECRET)) return [];
    return [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value)];
  });
  return { names, values: [...new Set(values)].sort((a, b) => b.length - a.length) };
}

/** An empty variable counts as missing, since that is how CI passes on a secret that nobody has set. */
export function requireSecrets(names: Iterable<string>, env: Env): void {
  const missing = [...new Set(names)].filter((name) => !env[name]);
  if (missing.length === 0) return;
  const problem = missing.length === 1 ? `The secret ${missing[0]} is` : `The secrets ${missing.join(', ')} are`;
  throw new HeddleError('RUN-003', `${problem} not set. Export each secret in the shell that runs heddle.`);
}
