import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import type { Room, Scope, Turn } from '../engine/ports.ts';
import type { Context, ToolCall } from '../journal/events.ts';
import { USER_AUTHORITY } from '../program/authority.ts';
import { addUsage, noUsage } from '../program/budget.ts';
import { HeddleError } from '../program/errors.ts';
import { DEFAULT_SETTINGS } from '../program/settings.ts';
import { createAgent } from './agent.ts';
import type { Model, ModelFailure, ModelReply, ModelRequest } from './model.ts';

const providers = vi.hoisted(() => ({ openModel: vi.fn() }));
vi.mock('./providers/models.ts', () => providers);

type Said = ModelReply | ModelFailure;
type Sent = ModelRequest & { model: string };

export function reply(text: string, ...calls: [name: string, args: unknown][]): ModelReply {
  return {
    kind: 'reply',
    finish: 'stop',
    usage: { input_tokens: 1000, output_tokens: 100, usd: 0.0012 },
    parts: [
      ...(text ? [{ type: 'text', text }] : []),
      ...calls.map(([name, args], index) => ({ type: 'call', id: `call_${index}`, name, args })),
    ],
  };
}

export const done = (args = {}, text = 'Done.') => reply(text, ['finalize', args]);
export const read = (path: string) => reply('', ['read_file', { path }]);

export function failure(cause: ModelFailure['cause'], more = {}): ModelFailure {
  return { kind: 'failure', cause, message: `${cause} trouble`, retryAfterMs: 0, ...more };
}

const NEEDS = { read_file: 'read', write_file: 'write', shell: 'exec', fetch: 'net', 'mcp:docs/find': 'tools' };
const TOOLS = Object.keys(NEEDS);
const ENDLESS = { usd: Infinity, tokens: Infinity, unpriced_tokens: Infinity, agent_turns: Infinity };

function programWith({ settings, dev }) {
  const role = (name) => ({ name, description: '', prompt: `${name}-prompt`, tools: [...TOOLS, 'call_agent'] });
  const tool = ([name, needs]) => [name, { name, needs, description: name, input: { type: 'object' }, output: {} }];
  return {
    roles: { dev: { ...role('dev'), ...dev }, review: role('review') },
    tools: Object.fromEntries(Object.entries(NEEDS).map(tool)),
    workflows: { lint: { name: 'lint', description: 'Lints.', contract: { inputs: { required: ['path'] } } } },
    settings: { ...DEFAULT_SETTINGS, model: ['a/small'], ...settings },
  };
}

/**
 * An agent over a journal in memory. Each `run` starts the turn again, as a resume does. A hold ends the run with
 * `held:KIND` until `release` is called. `script` is what the models say in turn, and its last entry repeats.
 */
export function rig(script: Said[] | ((request: Sent, ordinal: number) => Said), options = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'heddle-agent-')));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const journal = new Map<string, { kind: string; value: unknown }>();
  const abort = new AbortController();
  let open: string;
  const state = {
    root,
    abort,
    journal,
    requests: [] as Sent[],
    reservations: [],
    performed: [] as string[],
    warnings: new Set<string>(),
    words: [] as string[],
    usage: noUsage(),
    budget: { ...ENDLESS, ...options.budget } as Room,
    context: () => journal.get('context').value as Context,
    calls: () => [...journal.values()].filter(({ kind }) => kind === 'tool').map(({ value }) => value as ToolCall),
    sent: (ordinal: number) => JSON.stringify(state.requests.at(ordinal).messages),
    release: (feedback?: string) => journal.set(open, { kind: 'hold', value: { kind: 'resume', feedback } }),
    run,
  };

  async function recall(key, kind, compute) {
    if (!journal.has(key)) journal.set(key, { kind, value: JSON.parse(JSON.stringify(await compute())) });
    return journal.get(key).value;
  }

  async function spend({ quote, perform }) {
    const { budget, usage } = state;
    const room = {
      ...budget,
      usd: budget.usd - usage.usd,
      tokens: budget.tokens - usage.input_tokens - usage.output_tokens,
    };
    const fits = ({ reserve: { usd = 0, input_tokens = 0, output_tokens = 0 } }) =>
      usd <= room.usd && input_tokens + output_tokens <= room.tokens;
    const offer = [ENDLESS, room].map(quote).find((each) => each && fits(each));
    if (!offer) throw new HeddleError('RUN-007', 'held:budget');
    state.reservations.push(offer.reserve);
    const outcome = await perform(offer.plan);
    addUsage(usage, outcome.usage);
    return outcome.value;
  }

  function call(key, tool, args, { readOnly = false } = {}) {
    return recall(key, 'tool', async () => {
      state.performed.push(`${tool}${readOnly ? ' (read-only)' : ''}`);
      return { tool, args, ok: true, output: (await options.tool?.(tool, args)) ?? `${tool}-output` };
    });
  }

  const scope = {
    address: options.address ?? 'work#1',
    program: programWith(options),
    start: options.start ?? {},
    authority: options.authority ?? USER_AUTHORITY,
    workspace: {
      root,
      offLimits: () => undefined,
      hasShell: async () => options.shell ?? true,
      mask: (text) => text.replaceAll('s3cret', '***'),
    },
    signal: abort.signal,
    recall,
    effect: ({ key, kind }, perform) => recall(key, kind, perform),
    spend: (spending) => recall(spending.key, spending.kind, () => spend(spending)),
    tool: call,
    workflow: call,
    isSteered: () => state.words.length > 0,
    steering(key) {
      if (!journal.has(`steer/${key}`)) journal.set(`steer/${key}`, { kind: 'fact', value: state.words.splice(0) });
      return journal.get(`steer/${key}`).value;
    },
    hold: (key, kind) =>
      recall(key, 'hold', () => {
        open = key;
        throw new Error(`held:${kind}`);
      }),
    warn: (message) => state.warnings.add(message),
    stream() {},
  } as Scope;

  function model(name: string): Model {
    return {
      name,
      price: () => ({ input: 1, output: 2 }),
      async call(request) {
        const sent = { ...request, model: name, messages: structuredClone(request.messages) };
        const ordinal = state.requests.push(sent);
        return Array.isArray(script) ? script[Math.min(ordinal, script.length) - 1] : script(sent, ordinal);
      },
      ...options.model,
    };
  }

  function run() {
    providers.openModel.mockImplementation(async (name) => model(name));
    const turn: Turn = {
      task: 'task-text',
      skills: { inject: [], discover: [] },
      reports: [],
      feedback: [],
      inputs: [],
      tier: 'medium',
      verdicts: { options: ['approved', 'rejected'], required: false },
      ...options.turn,
      step: {
        name: 'work',
        role: 'dev',
        tools: [...TOOLS, 'call_agent'],
        writes: true,
        workflows: {},
        ...options.step,
      },
    };
    return createAgent({ env: {} })(scope, turn);
  }

  return state;
}

export const scripted = (answers, options = {}) => rig([], { ...options, start: { answers } });

export function field(name: string, more = {}) {
  const heading = name[0].toUpperCase() + name.slice(1);
  return { name, heading, type: 'text', description: '', required: true, title: false, columns: [], ...more };
}
