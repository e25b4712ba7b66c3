import { CLUSTER_DEFAULTS, type ClusterSettings } from '../program/cluster.ts';
import type { Diagnostic } from '../program/errors.ts';
import { DEFAULT_LIMITS, DEFAULT_SETTINGS, type Price, type Provider, type Settings } from '../program/settings.ts';
import { modelName, models } from './agent-keys.ts';
import { allow, budget, permits } from './authority.ts';
import { cluster } from './cluster.ts';
import { listOf, mapOf } from './collections.ts';
import { commandLine, program } from './commands.ts';
import type { Text } from './diagnostics.ts';
import { type Read, readSource, refine, refuse } from './reader.ts';
import { record } from './record.ts';
import { amount, count, filled, matching, numberThat, oneOf, positive, variableName, word } from './scalars.ts';
import { acpAgent, entryName, mcpServer, webAddress } from './servers.ts';
import { childOf } from './tree.ts';

const providerFields = record(
  {
    type: oneOf('anthropic', 'openai', 'google', 'openai-compatible'),
    base_url: webAddress,
    api_key_env: variableName,
    context_window: count,
    max_output_tokens: count,
  },
  {
    needs: ['type'],
    mistaken: { api_key: { hint: 'Keep the key in a variable, and name that variable with "api_key_env".' } },
  },
);

const provider = refine(providerFields, (fields, node, label, reading) =>
  fields.type === 'openai-compatible' && !childOf(node, 'base_url')
    ? refuse(reading, node.at, `${label} needs "base_url".`, 'Add its address, such as http://127.0.0.1:8080/v1.')
    : (fields as Provider),
);

const price = record(
  { input: amount, output: amount, cache_read: amount, cache_write: amount },
  { needs: ['input', 'output'] },
) as Read<Price>;

const CHOICE_KEYS = {
  model: models,
  temperature: numberThat('a number from 0 to 2', (value) => value >= 0 && value <= 2),
  reasoning: oneOf('none', 'low', 'medium', 'high'),
};

const choice = record(CHOICE_KEYS);

const agent = record({
  ...CHOICE_KEYS,
  complexity_overrides: record({ low: choice, medium: choice, high: choice }),
  tools: listOf(filled),
  workflows: listOf(filled),
});

const limits = record({
  max_call_frames: count,
  max_file_mb: positive,
  max_output_mb: positive,
  max_concurrent_agents: count,
  max_calls_per_turn: count,
  script_agent_calls: count,
  script_items: count,
  script_memory_mb: positive,
  script_cpu_seconds: positive,
  script_minutes: positive,
});

export const config = record({
  model: models,
  providers: mapOf(provider, entryName),
  prices: mapOf(price, modelName),
  acp_agents: mapOf(acpAgent, entryName),
  agents: mapOf(agent),
  mcp_servers: mapOf(mcpServer, entryName),
  registry: matching(/^(?!-).*\{(owner|name)\}/, 'a git address with {owner} and {name} in it'),
  sandbox: oneOf('auto', 'off'),
  budget,
  permits,
  allow,
  setup: listOf(commandLine(program, word)),
  limits,
  merge: record({ verify: commandLine(program, word) }, { needs: ['verify'] }) as Read<{ verify: string[] }>,
  cluster,
});

export interface Config {
  settings: Settings;
  cluster?: ClusterSettings;
}

/** With any diagnostic, the settings are only the defaults. */
export function parseConfig(source: Text): Config & { diagnostics: Diagnostic[] } {
  const { value: given, diagnostics } = readSource(source, config, 'The config');
  if (!given || diagnostics.length > 0) return { settings: DEFAULT_SETTINGS, diagnostics };
  const { cluster: servers, ...rest } = given;
  const settings = { ...DEFAULT_SETTINGS, ...rest, limits: { ...DEFAULT_LIMITS, ...given.limits } };
  if (!servers) return { settings, diagnostics };
  return { settings, cluster: { ...CLUSTER_DEFAULTS, ...servers } as ClusterSettings, diagnostics };
}
