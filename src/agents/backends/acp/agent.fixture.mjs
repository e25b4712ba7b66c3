// A small coding agent. Its argument is a list of plays, and for each prompt it acts the first whose `on` matches.
import { execSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { Readable, Writable } from 'node:stream';
import { agent, ndJsonStream, RequestError } from '@agentclientprotocol/sdk/unstable';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

const { plays, forgetful } = JSON.parse(process.argv[2]);
const mcp = new Client({ name: 'small', version: '1' });
const fileOf = (id) => `${process.env.TMPDIR}/${id}`;
let cancelled;
let cost = 0;

function connect([{ command, args, env }]) {
  const variables = Object.fromEntries(env.map(({ name, value }) => [name, value]));
  return mcp.connect(new StdioClientTransport({ command, args, env: variables }));
}

async function prompt({ params: { sessionId, prompt: blocks }, client }) {
  const [{ text }] = blocks;
  appendFileSync(fileOf(sessionId), `[prompt] ${text}\n`);
  const update = (body) => client.notify('session/update', { sessionId, update: body });
  const say = (words) => update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: words } });
  const response = { stopReason: 'end_turn' };
  const stopped = new Promise((stop) => (cancelled = () => stop((response.stopReason = 'cancelled'))));
  const moves = {
    say,
    recall: () => say(readFileSync(fileOf(sessionId), 'utf8')),
    list: async () => say((await mcp.listTools()).tools.map(({ name }) => name).join(' ')),
    call: async (name, args) => say((await mcp.callTool({ name, arguments: args })).content[0].text),
    finalize: (args) => mcp.callTool({ name: 'finalize', arguments: args }),
    async sh(command) {
      const toolCall = { toolCallId: randomUUID(), title: command, kind: 'execute' };
      await update({ sessionUpdate: 'tool_call', ...toolCall });
      const options = ['reject_once', 'allow_once'].map((kind) => ({ kind, optionId: kind, name: kind }));
      const { outcome } = await client.request('session/request_permission', { sessionId, toolCall, options });
      const rawOutput = outcome.optionId === 'allow_once' ? String(execSync(`(${command}) 2>&1; true`)) : 'refused';
      await update({ sessionUpdate: 'tool_call_update', ...toolCall, status: 'completed', rawOutput });
    },
    usd: (amount) =>
      update({ sessionUpdate: 'usage_update', used: 1, size: 9, cost: { amount: (cost += amount), currency: 'USD' } }),
    tokens: (inputTokens, outputTokens) =>
      (response.usage = { inputTokens, outputTokens, totalTokens: inputTokens + outputTokens }),
    stop: (reason) => (response.stopReason = reason),
    error: (message) => Promise.reject(new RequestError(-32603, message)),
    log: (words) => process.stderr.write(`${words}\n`),
    stray: (line) => process.stdout.write(`${line}\n`),
    exitUnless: (file) => existsSync(file) || process.exit(7),
    wait: () => stopped,
  };
  for (const [move, ...args] of plays.find(({ on = '' }) => new RegExp(on).test(text)).moves) {
    await moves[move](...args);
    if (response.stopReason === 'cancelled') break;
  }
  return response;
}

agent({ name: 'small' })
  .onRequest('initialize', () => ({ protocolVersion: 1, agentCapabilities: { loadSession: !forgetful } }))
  .onRequest('session/new', ({ params }) => connect(params.mcpServers).then(() => ({ sessionId: randomUUID() })))
  .onRequest('session/load', async ({ params: { sessionId, mcpServers }, client }) => {
    const content = { type: 'text', text: readFileSync(fileOf(sessionId), 'utf8') };
    await client.notify('session/update', { sessionId, update: { sessionUpdate: 'agent_message_chunk', content } });
    return connect(mcpServers).then(() => ({}));
  })
  .onRequest('session/prompt', prompt)
  .onNotification('session/cancel', () => cancelled())
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)))
  .closed.then(() => process.exit());
