// Each request of the web page, and MCP's tools for runs, on a usual project and on one ten times its size.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { timed } from './lib/measure.js';
import { binOf } from './lib/scratch.js';
import { compare, sizedProjects } from './lib/sized-projects.js';

async function served({ options, fill, size }) {
  const server = spawn(process.execPath, [binOf('heddle'), 'ui', '--port', '0', '--json'], options);
  process.once('exit', () => server.kill());
  const { origin, hash } = new URL(JSON.parse((await once(server.stdout, 'data'))[0]).url);
  const headers = { authorization: `Bearer ${hash.slice('#token='.length)}` };
  const client = new Client({ name: 'bench', version: '1' });
  const command = { command: process.execPath, args: [binOf('heddle'), 'mcp'] };
  await client.connect(new StdioClientTransport({ ...command, ...options }));
  return {
    size,
    async request(path, order) {
      const [url, body] = [`${origin}/api${await fill(path)}`, order && (await fill(JSON.stringify(order)))];
      return timed(async () => {
        const response = await fetch(url, body ? { headers, method: 'POST', body } : { headers });
        assert.equal(response.status, 200, await response.text());
      });
    },
    async call(name, which) {
      const run = await fill(which);
      return timed(async () => assert.ok(!(await client.callTool({ name, arguments: { run } })).isError));
    },
    close: () => client.close().then(() => server.kill()),
  };
}

const servers = await Promise.all((await sizedProjects()).map(served));

// The page asks again and again, so the best of several is what it costs to keep one open.
for (const path of [
  '/inbox',
  '/runs',
  '/runs?q=nothing',
  '/runs/RUN',
  '/runs/RUN/graph',
  '/runs/RUN/timeline',
  '/workflows',
  '/workflows/main',
  '/workflows/main/graph',
]) {
  await compare(`Page: \`${path}\``, servers, ({ request }) => request(path));
}
// A step is read from the start of the journal, so the last costs the most.
async function lastStep({ request, size }) {
  await request('/runs/RUN/step?step=s0%231');
  return request(`/runs/RUN/step?step=s${size - 1}%231`);
}
await compare("Page: a run's last step", servers, lastStep);
const approval = { action: 'approve', run: 'GATED', at: 'hold#1' };
await compare('Page: an approval', servers, ({ request }) => request('/orders', approval), 2);
await compare('MCP `run_status`', servers, ({ call }) => call('run_status', 'RUN'));
await compare('MCP `run_cancel`', servers, ({ call }) => call('run_cancel', 'GATED'), 2);
await Promise.all(servers.map(({ close }) => close()));
