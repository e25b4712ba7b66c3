import type { AcpAgent } from '../../../program/settings.ts';
import type { JsonObject } from '../../../schema/json.ts';

/** What Heddle knows of a coding agent, beyond what a config can say. Paths are under the home folder. */
export interface Traits {
  /** The folder with its state. Of that, it sees only its `login` and its `preferences`. */
  folder: string;
  preferences: string[];
  /** Where it stores conversations. Each run gives it an empty one. */
  sessions: string;
  /** The npm package that has its `command`. */
  package: string;
  /** The program that people know it by, where that speaks no ACP itself. */
  product?: string;
  /** It names another server for the provider. */
  urlVariable: string;
  /** More variables, for one that does not read that by itself. */
  envFor?(url: string | undefined): Record<string, string>;
  /** The mode in which it leaves every decision to its client. */
  mode?: string;
  reportsCost?: boolean;
  /** Its thinking is in neither the output nor the total of the tokens that it reports. */
  thinksApart?: boolean;
  /** It remembers a prompt that was cancelled. Any other agent is told that again. */
  keepsCancelled?: boolean;
  /** The `_meta` of a session, for a step with or without a shell. */
  meta?(shell: boolean): JsonObject;
  /** A file of Heddle's package that turns tools of the agent off, and the flag that takes it. */
  policy?: { flag: string; file: string };
  /** How to log in with one of its `secrets`, if it finds no login by itself. */
  keyLogin?: string;
}

export type CodingAgent = AcpAgent & Partial<Traits>;

/** Claude's tools that reach past the sandbox, the workspace or the end of the turn. */
const BEYOND_A_STEP =
  'WebSearch WebFetch RemoteTrigger CronCreate ScheduleWakeup Monitor Workflow EnterWorktree EnterPlanMode'.split(' ');

// A web search runs at the provider, past the sandbox, so each agent's is turned off.
export const PRESETS: Record<string, AcpAgent & Traits> = {
  claude: {
    command: 'claude-agent-acp',
    args: [],
    package: '@agentclientprotocol/claude-agent-acp',
    product: 'claude',
    // With tool search, it would not see `finalize` until it looked for it.
    env: { ENABLE_TOOL_SEARCH: 'false', CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' },
    secrets: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'CLAUDE_CODE_OAUTH_TOKEN'],
    urlVariable: 'ANTHROPIC_BASE_URL',
    hosts: ['api.anthropic.com', 'console.anthropic.com', 'platform.claude.com', 'claude.ai'],
    folder: '.claude',
    login: process.platform === 'darwin' ? ['.claude.json', 'Library/Keychains'] : ['.claude/.credentials.json'],
    preferences: ['.claude/settings.json'],
    sessions: '.claude/projects',
    mode: 'default',
    reportsCost: true,
    keepsCancelled: true,
    meta: (shell) => ({
      claudeCode: {
        options: { strictMcpConfig: true, disallowedTools: [...BEYOND_A_STEP, ...(shell ? [] : ['Bash'])] },
      },
    }),
  },
  codex: {
    command: 'codex-acp',
    args: [],
    package: '@agentclientprotocol/codex-acp',
    product: 'codex',
    // Its own sandbox cannot start inside another.
    env: { INITIAL_AGENT_MODE: 'agent-full-access', NO_BROWSER: '1' },
    envFor: (url) => ({ CODEX_CONFIG: JSON.stringify({ web_search: 'disabled', openai_base_url: url }) }),
    secrets: ['CODEX_API_KEY', 'OPENAI_API_KEY'],
    urlVariable: 'OPENAI_BASE_URL',
    hosts: ['api.openai.com', 'auth.openai.com', 'chatgpt.com'],
    folder: '.codex',
    login: ['.codex/auth.json'],
    preferences: ['.codex/config.toml'],
    sessions: '.codex/sessions',
    keyLogin: 'api-key',
    keepsCancelled: true,
  },
  gemini: {
    command: 'gemini',
    args: ['--acp', '--allowed-mcp-server-names', 'heddle'],
    package: '@google/gemini-cli',
    env: { GEMINI_CLI_TRUST_WORKSPACE: 'true', GEMINI_SANDBOX: 'false', NO_BROWSER: '1' },
    secrets: ['GEMINI_API_KEY', 'GOOGLE_API_KEY', 'GOOGLE_CLOUD_PROJECT'],
    urlVariable: 'GOOGLE_GEMINI_BASE_URL',
    hosts: ['generativelanguage', 'cloudcode-pa', 'oauth2', 'www'].map((name) => `${name}.googleapis.com`),
    folder: '.gemini',
    login: ['.gemini/oauth_creds.json', '.gemini/google_accounts.json'],
    preferences: ['.gemini/settings.json', '.gemini/.env'],
    sessions: '.gemini/tmp',
    policy: { flag: '--policy', file: 'builtin/gemini-policy.toml' },
    thinksApart: true,
    mode: 'default',
  },
};
