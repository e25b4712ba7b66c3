import type { Provider, Settings } from '../../program/settings.ts';
import { own } from '../../schema/json.ts';

interface Preset {
  type: Provider['type'];
  url: string;
  /** A variable that may name another server. */
  urlVariable?: string;
  /** The first that is set is used. None means that it needs no key. */
  keyVariables: string[];
  /** What a run uses when only the key is set. */
  model?: string;
}

export const PRESETS: Record<string, Preset> = {
  anthropic: {
    type: 'anthropic',
    url: 'https://api.anthropic.com/v1',
    urlVariable: 'ANTHROPIC_BASE_URL',
    keyVariables: ['ANTHROPIC_API_KEY'],
    model: 'claude-sonnet-4-5',
  },
  openai: {
    type: 'openai',
    url: 'https://api.openai.com/v1',
    urlVariable: 'OPENAI_BASE_URL',
    keyVariables: ['OPENAI_API_KEY'],
    model: 'gpt-5',
  },
  google: {
    type: 'google',
    url: 'https://generativelanguage.googleapis.com/v1beta',
    urlVariable: 'GOOGLE_GEMINI_BASE_URL',
    keyVariables: ['GEMINI_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY', 'GOOGLE_API_KEY'],
    model: 'gemini-2.5-pro',
  },
  openrouter: {
    type: 'openai-compatible',
    url: 'https://openrouter.ai/api/v1',
    keyVariables: ['OPENROUTER_API_KEY'],
    model: 'anthropic/claude-sonnet-4.5',
  },
  ollama: {
    type: 'openai-compatible',
    url: 'http://127.0.0.1:11434/v1',
    urlVariable: 'OLLAMA_BASE_URL',
    keyVariables: [],
  },
};

/** Where a model is served, and how it is asked. */
export interface Endpoint extends Pick<Provider, 'type' | 'context_window' | 'max_output_tokens'> {
  /** The model's name at its provider. */
  id: string;
  /** The preset whose models it serves, which tells their prices. */
  vendor?: string;
  url: string;
  keyVariables: string[];
}

export function keyIn(env: NodeJS.ProcessEnv, variables: string[]): string | undefined {
  return variables.map((name) => env[name]?.trim()).find(Boolean);
}

/** A bare host gets the path that the preset has, as the providers' own tools give it. */
function withPath(url: string, preset: Preset | undefined): string {
  const isBare = URL.canParse(url) && new URL(url).pathname === '/';
  return preset && isBare ? new URL(new URL(preset.url).pathname, url).href : url;
}

/** For `provider/model`, or the reason why there is none. */
export function endpointOf(name: string, settings: Settings, env: NodeJS.ProcessEnv): Endpoint | { problem: string } {
  const [, provider = '', id = ''] = /^([^/]+)\/(.+)$/.exec(name) ?? [];
  if (!id)
    return { problem: `"${name}" is not a model's name. Write PROVIDER/MODEL, as in anthropic/claude-sonnet-4-5.` };
  const declared = own(settings.providers, provider);
  const named = own(PRESETS, provider);
  const isPreset = named !== undefined && (declared?.type ?? named.type) === named.type;
  const vendor = isPreset ? provider : declared?.type;
  const preset = own(PRESETS, vendor ?? '');
  const type = declared?.type ?? preset?.type;
  if (!type) {
    const known = [...new Set([...Object.keys(PRESETS), 'acp', ...Object.keys(settings.providers)])].join(', ');
    return {
      problem: `${name} has an unknown provider. Use one of ${known}, or declare it under "providers" in .heddle/config.yaml.`,
    };
  }
  const url = declared?.base_url ?? (env[preset?.urlVariable ?? ''] || preset?.url) ?? '';
  if (!/^https?:\/\//.test(url) || !URL.canParse(url)) {
    return {
      problem: `${name} has no valid address. Give the provider a base_url that starts with http:// or https://.`,
    };
  }
  // A vendor's key goes to another server only under the vendor's own name, or when the config names it.
  const usualKeys = isPreset || declared?.base_url === undefined ? (preset?.keyVariables ?? []) : [];
  const keyVariables = declared?.api_key_env ? [declared.api_key_env] : usualKeys;
  const { context_window, max_output_tokens } = declared ?? {};
  return {
    type,
    id,
    vendor: preset && vendor,
    url: withPath(url, preset),
    keyVariables,
    context_window,
    max_output_tokens,
  };
}
