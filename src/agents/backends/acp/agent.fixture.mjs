// A small coding agent. Its argument has a list of plays, and for each prompt it acts the first whose `on` matches.
// It uses no SDK, so that it starts fast and shares no fault with the client.
import { execSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

function peer(input, output, methods = {}) {
  const waiting = new Map();
  const send = (message) => output.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  createInterface({ input }).on('line', async (line) => {
    const { id, method, params, result } = JSON.parse(line);
    if (!method) return waiting.get(id)(result);
    try {
      const answer = (await methods[method](params)) ?? null;
      if (id !== undefined) send({ id, result: answer });
    } catch ({ message }) {
      send({ id, error: { code: -32603, message } });
    }
  });
  return {
    tell: (method, params) => send({ method, params }),
    ask: (method, params, id = randomUUID()) =>
      new Promise((answer) => waiting.set(id, answer) && send({ id, method, params })),
  };
}

const { plays, forgetful } = JSON.parse(process.argv[2]);
const fileOf = (id) => `${process.env.TMPDIR}/${id}`;
const update = (sessionId, body) => client.tell('session/update', { sessionId, update: body });
const say = (id, text) => update(id, { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
let [mcp, cancel, cost] = [undefined, undefined, 0];

async function connect({ mcpServers: [{ command, args, env }] }) {
  const server = spawn(command, args, { env: Object.fromEntries(env.map(({ name, value }) => [name, value])) });
  mcp = peer(server.stdout, server.stdin);
  const clientInfo = { name: 'small', version: '1' };
  await mcp.ask('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo });
  mcp.tell('notifications/initialized');
}

async function prompt({ sessionId, prompt: [{ text }] }) {
  appendFileSync(fileOf(sessionId), `[prompt] ${text}\n`);
  const response = { stopReason: 'end_turn' };
  const cancelled = new Promise((stop) => (cancel = () => stop((response.stopReason = 'cancelled'))));
  const call = async (name, args) => (await mcp.ask('tools/call', { name, arguments: args })).content[0].text;
  const moves = {
    say: (words) => say(sessionId, words),
    recall: () => moves.say(readFileSync(fileOf(sessionId), 'utf8')),
    list: async () => moves.say((await mcp.ask('tools/list')).tools.map(({ name }) => name).join(' ')),
    call: async (name, args) => moves.say(await call(name, args)),
    finalize: (args) => call('finalize', args),
    async sh(command) {
      const toolCall = { toolCallId: randomUUID(), title: command, kind: 'execute' };
      update(sessionId, { sessionUpdate: 'tool_call', ...toolCall });
      const options = ['reject_once', 'allow_once'].map((kind) => ({ kind, optionId: kind, name: kind }));
      const { outcome } = await client.ask('session/request_permission', { sessionId, toolCall, options });
      const rawOutput = outcome.optionId === 'allow_once' ? String(execSync(`(${command}) 2>&1; true`)) : 'refused';
      update(sessionId, { sessionUpdate: 'tool_call_update', ...toolCall, status: 'completed', rawOutput });
    },
    async ask(toolCallId, kinds) {
      const options = kinds.map((kind) => ({ kind, optionId: kind, name: kind }));
      const toolCall = { toolCallId, title: 'Deploy', kind: 'execute' };
      const { outcome } = await client.ask('session/request_permission', { sessionId, toolCall, options });
      moves.say(`[${outcome.optionId ?? outcome.outcome}]`);
    },
    askLate: (...args) => cancelled.then(() => moves.ask(...args)),
    update: (body) => update(sessionId, body),
    usd(more) {
      cost += more;
      update(sessionId, { sessionUpdate: 'usage_update', used: 1, size: 9, cost: { amount: cost, currency: 'USD' } });
    },
    tokens: (inputTokens, outputTokens, more) => (response.usage = { inputTokens, outputTokens, ...more }),
    status: (type) =>
      update(sessionId, { sessionUpdate: 'session_info_update', _meta: { codex: { threadStatus: { type } } } }),
    stop: (reason) => (response.stopReason = reason),
    error: (message) => Promise.reject(new Error(message)),
    log: (words) => process.stderr.write(`${words}\n`),
    stray: (line) => process.stdout.write(`${line}\n`),
    exitUnless: (file) => existsSync(file) || process.exit(7),
    wait: () => cancelled,
  };
  for (const [move, ...args] of plays.find(({ on = '' }) => new RegExp(on).test(text)).moves) {
    await moves[move](...args);
    if (response.stopReason === 'cancelled') break;
  }
  return response;
}

const client = peer(process.stdin, process.stdout, {
  initialize: () => ({ protocolVersion: 1, agentCapabilities: { loadSession: !forgetful } }),
  'session/new': (params) => connect(params).then(() => ({ sessionId: randomUUID() })),
  'session/load'(params) {
    say(params.sessionId, readFileSync(fileOf(params.sessionId), 'utf8'));
    return connect(params);
  },
  'session/prompt': prompt,
  'session/cancel': () => cancel(),
});
process.stdin.on('end', () => process.exit());
