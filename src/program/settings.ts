import type { Allow, Permits } from './authority.ts';
import type { Budget } from './budget.ts';

export type Tier = 'low' | 'medium' | 'high';

export interface ModelChoice {
  /** `provider/model`. Each takes over when the one before it runs out of retries or quota. */
  model?: string[];
  temperature?: number;
  reasoning?: 'none' | 'low' | 'medium' | 'high';
}

/** An entry of the config's `agents`. */
export interface AgentSettings extends ModelChoice {
  complexity_overrides?: Partial<Record<Tier, ModelChoice>>;
  tools?: string[];
  workflows?: string[];
}

export interface Provider {
  type: 'anthropic' | 'openai' | 'google' | 'openai-compatible';
  base_url?: string;
  api_key_env?: string;
  /** In tokens, for the provider's models that Heddle does not know. */
  context_window?: number;
  max_output_tokens?: number;
}

/** USD per million tokens. */
export interface Price {
  input: number;
  output: number;
  cache_read?: number;
  cache_write?: number;
}

/** A program that Heddle starts and talks to over its standard streams. */
export interface Server {
  command: string;
  args: string[];
  env: Record<string, string>;
  secrets: string[];
}

/** Over HTTP, a header's value may hold `{{ secrets.NAME }}` for a name in `secrets`. */
export type McpServer =
  (Server & { trusted?: boolean }) | { url: string; headers: Record<string, string>; secrets: string[] };

export interface AcpAgent extends Server {
  /** The hosts of its provider. */
  hosts: string[];
  /** The files and folders under the home folder that hold its login. */
  login: string[];
}

export const DEFAULT_MAX_VISITS = 10;

/** How long a command may take, where nothing says. */
export const DEFAULT_COMMAND_MINUTES = 30;

export const DEFAULT_LIMITS = {
  max_call_frames: 16,
  max_file_mb: 8,
  max_output_mb: 16,
  max_concurrent_agents: 16,
  max_calls_per_turn: 500,
  script_agent_calls: 1000,
  script_items: 4096,
  script_memory_mb: 64,
  script_cpu_seconds: 10,
  script_minutes: 240,
};

export type Limits = typeof DEFAULT_LIMITS;

/** `.heddle/config.yaml`, with its defaults filled in. It names variables, and never holds their values. */
export interface Settings {
  model?: string[];
  /** Only those that the file declares. */
  providers: Record<string, Provider>;
  prices: Record<string, Price>;
  agents: Record<string, AgentSettings>;
  mcp_servers: Record<string, McpServer>;
  /** Only those that the file declares. */
  acp_agents: Record<string, AcpAgent>;
  registry: string;
  sandbox: 'auto' | 'off';
  /** Only the keys that the file sets. */
  budget: Budget;
  permits?: Permits;
  allow?: Allow;
  setup: string[][];
  /** The command that a writer's patch has to pass. Without it a person decides each merge. */
  merge?: { verify: string[] };
  limits: Limits;
}

export const DEFAULT_SETTINGS: Settings = {
  providers: {},
  prices: {},
  agents: {},
  mcp_servers: {},
  acp_agents: {},
  registry: 'https://github.com/{owner}/{name}',
  sandbox: 'auto',
  budget: {},
  setup: [],
  limits: DEFAULT_LIMITS,
};
