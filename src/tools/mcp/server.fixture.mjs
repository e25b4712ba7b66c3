// A stdio MCP server that misbehaves on request. Its argument says how it takes the handshake.
import { writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const [manner] = process.argv.slice(2);
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const text = (words, more) => ({ content: [{ type: 'text', text: words }], ...more });
const ANY = { type: 'object' };
const NUMBER = { type: 'number' };

const TOOLS = [
  { name: 'misbehave', inputSchema: ANY },
  {
    name: 'add',
    description: 'Adds.',
    inputSchema: { $schema: 'http://json-schema.org/draft-07/schema#', ...ANY, properties: { a: NUMBER, b: NUMBER } },
    outputSchema: { ...ANY, properties: { sum: NUMBER }, required: ['sum'] },
    annotations: { idempotentHint: true },
  },
];

const WAYS = {
  die: () => process.exit(3),
  hang: () => writeFileSync('hanging.txt', ''),
  garbage: () => console.log('<html>oops'),
  shapeless: () => ({ content: 'text' }),
  refuse: () => text('No such page', { isError: true }),
  chatter: () => (console.log('Working…'), text('done')),
  leak: () => text('', { structuredContent: { nested: [process.env.API_TOKEN ?? 'unset'] } }),
  // From then on it outlives its input, as a careless server does.
  pid: () => (setInterval(() => {}, 1000), text(String(process.pid))),
};

function resultOf({ method, params }) {
  if (method === 'initialize') {
    if (manner) return WAYS[manner]();
    const serverInfo = { name: 'fixture', version: '1' };
    return { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo };
  }
  if (method === 'tools/list')
    return params?.cursor ? { tools: [TOOLS[1]] } : { tools: [TOOLS[0]], nextCursor: 'more' };
  const { a, b, way } = params.arguments;
  return params.name === 'add' ? text('', { structuredContent: { sum: a + b } }) : WAYS[way]();
}

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  if (request.id === undefined) continue;
  console.error(`handling ${request.method}`);
  const result = resultOf(request);
  if (result) send({ id: request.id, result });
}
