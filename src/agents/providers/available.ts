import { DEFAULT_SETTINGS, type Settings } from '../../program/settings.ts';
import { own } from '../../schema/json.ts';
import { agentProblem, codingAgentOf, installedAgents, isCodingAgent } from '../backends/acp/installed.ts';
import { endpointOf, keyIn, PRESETS } from './endpoints.ts';

export const NO_MODEL_HELP = [
  'No model is set up. Do one of these:',
  '  - set ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY or OPENROUTER_API_KEY',
  '  - use your login of Claude Code, Codex or Gemini CLI: "npm install -g" one of',
  '    @agentclientprotocol/claude-agent-acp, @agentclientprotocol/codex-acp and @google/gemini-cli',
  '  - run "heddle init", or write "model: PROVIDER/MODEL" in .heddle/config.yaml (ollama/MODEL needs no key)',
  '  - pass --answers FILE, to run on scripted answers',
].join('\n');

/** A model of each provider whose usual key is set, and then each coding agent that is installed. */
export function availableModels(env: NodeJS.ProcessEnv, settings: Settings = DEFAULT_SETTINGS): string[] {
  const keyed = Object.entries(PRESETS).flatMap(([provider, { keyVariables, model }]) =>
    model && keyIn(env, keyVariables) ? [`${provider}/${model}`] : [],
  );
  return [...keyed, ...installedAgents(settings, env)];
}

/** Why a model cannot be called, with the fix. No request is made. */
export function modelProblem(name: string, settings: Settings, env: NodeJS.ProcessEnv): string | undefined {
  if (isCodingAgent(name)) return agentProblem(name, settings, env);
  const endpoint = endpointOf(name, settings, env);
  if ('problem' in endpoint) return endpoint.problem;
  const [variable] = endpoint.keyVariables;
  if (variable === undefined) return undefined;
  const key = keyIn(env, endpoint.keyVariables);
  if (!key) return `${name} needs a key. Set ${variable}, or choose another model.`;
  return /^[ -~]+$/.test(key)
    ? undefined
    : `The key of ${name} has a line break or another character that no key has. Set ${variable} again.`;
}

export async function hasPrice(name: string, settings: Settings): Promise<boolean> {
  if (own(settings.prices, name)) return true;
  if (isCodingAgent(name)) return codingAgentOf(name, settings)?.reportsCost ?? false;
  const endpoint = endpointOf(name, settings, {});
  if ('problem' in endpoint) return false;
  const { listingOf } = await import('./prices.ts');
  return (await listingOf(endpoint)).price(0) !== undefined;
}

/** The variables that hold a provider's key, which no command is given unless it names them. */
export function providerKeyNames(settings: Settings): string[] {
  const usual = Object.values(PRESETS).flatMap(({ keyVariables }) => keyVariables);
  const declared = Object.values(settings.providers).flatMap(({ api_key_env }) => api_key_env ?? []);
  return [...new Set([...usual, 'ANTHROPIC_AUTH_TOKEN', ...declared])];
}
