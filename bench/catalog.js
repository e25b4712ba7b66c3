// A catalog of 500 workflows, from the shell and over MCP.
import assert from 'node:assert/strict';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { best, report, timed } from './lib/measure.js';
import { binOf, emptyNode, scratch } from './lib/scratch.js';

const WORKFLOWS = 500;
const CALLS = 20;

const workflow = (index) => `description: Workflow number ${index}.
inputs:
  - {name: text, type: string, description: What to give back}
  - {name: depth${index}, type: integer, default: 2}
outputs: {text: echo}
steps:
  - {name: echo, inputs: {text: input.text}, decide: text}
`;
const project = scratch(Object.fromEntries(Array.from({ length: WORKFLOWS }, (_, at) => [`w${at}`, workflow(at)])));

function help() {
  const { ms, stdout } = project.wf(['w250', '--help']);
  assert.match(stdout, /--depth250/);
  return ms;
}
const shell = await best({ empty: emptyNode, help }, 20);
report({
  what: '`wf NAME --help` among 500 workflows',
  value: shell.help,
  limit: 2 * shell.empty,
  basis: '2x an empty Node process',
});

async function connect(...args) {
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(new StdioClientTransport({ command: process.execPath, args, ...project.options }));
  return client;
}
const heddle = await connect(binOf('heddle'), 'mcp');
const list = (client) => client.request({ method: 'tools/list' });
project.write('../tools.json', (await list(heddle)).tools);
const bare = await connect(fileURLToPath(new URL('lib/bare-mcp-server.js', import.meta.url)), '../tools.json');

async function call(client) {
  const ms = await timed(async () => {
    for (let done = 0; done < CALLS; done++) {
      const result = await client.callTool({ name: 'wf_w250', arguments: { text: 'hello' } });
      assert.deepEqual(result.structuredContent, { text: 'hello' });
    }
  });
  return ms / CALLS;
}
for (const [method, measure] of Object.entries({
  'tools/list': (client) => timed(() => list(client)),
  'tools/call': call,
})) {
  const took = await best({ heddle: () => measure(heddle), bare: () => measure(bare) }, 10);
  report({ what: `MCP \`${method}\``, value: took.heddle, limit: 2 * took.bare, basis: '2x a bare SDK server' });
}
await Promise.all([heddle.close(), bare.close()]);
