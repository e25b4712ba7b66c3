import { once } from 'node:events';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { expect, onTestFinished, test, vi } from 'vitest';
import { until } from '../../../test/scratch.ts';
import { HeddleError } from '../../program/errors.ts';
import { failure, rig, SECRET } from '../tools.fixture.ts';
import { discoverTools, mcpTools } from './client.ts';

const FIXTURE = fileURLToPath(new URL('server.fixture.mjs', import.meta.url));
const stdio = (more = {}) => ({ command: 'node', args: [FIXTURE], env: {}, secrets: [], ...more });

function client(server, patience = {}) {
  const { settings, env, workspace, contextOf, exists } = rig({}, { mcp_servers: { docs: server } });
  const surroundings = { settings, env, workspace, patience: { nonsense: 0.1, ...patience } };
  const pinned = ['add', 'misbehave'].map((name) => ({ name: `mcp:docs/${name}`, input: { type: 'object' } }));
  const { tools, close } = mcpTools(pinned, surroundings);
  onTestFinished(close);
  return {
    close,
    exists,
    discover: () => discoverTools('docs', surroundings),
    add: () => tools[0].run({ a: 1, b: 2 }, contextOf()),
    misbehave: (way, more?) => tools[1].run({ way }, contextOf(more)),
  };
}

test('discovery reads every page, and a tool is safe to repeat only where it says so', async () => {
  const [add, misbehave] = await client(stdio()).discover();
  expect(add).toMatchObject({ name: 'mcp:docs/add', once: false, needs: 'tools', output: { required: ['sum'] } });
  expect(Object.keys(add.input)).toEqual(['type', 'properties']);
  expect([misbehave.once, misbehave.output]).toEqual([true, {}]);
});

test('calls share one process, which a refusal or a log line does not end, and closing does', async () => {
  const { add, misbehave, close } = client(stdio());
  const [pid, again, sum] = await Promise.all([misbehave('pid'), misbehave('pid'), add()]);
  expect([again, sum]).toEqual([pid, { sum: 3 }]);
  expect(await failure(misbehave('refuse'))).toBe('RUN-001 mcp:docs/misbehave failed: No such page');
  expect([await misbehave('chatter'), await misbehave('pid')]).toEqual(['done', pid]);
  expect(await misbehave('leak')).toEqual({ nested: ['unset'] });
  await close();
  await vi.waitFor(() => expect(() => process.kill(Number(pid), 0)).toThrow(/ESRCH/), 20_000);
});

test('a server gets the secrets that it names, and they come back masked', async () => {
  const { nested } = await client(stdio({ secrets: ['API_TOKEN'] })).misbehave('leak');
  expect(nested[0]).not.toMatch(new RegExp(`unset|${SECRET}`));
  expect(await failure(client(stdio({ secrets: ['ABSENT'] })).add())).toMatch(
    /^RUN-003 .*docs needs the secret ABSENT/,
  );
});

test.each([
  ['die', /exited with 3/],
  ['hang', /did not answer within 0.5 seconds/],
  ['garbage', /wrote "<html>oops" to stdout/],
  ['shapeless', /not valid MCP/],
])('a server that fails a call (%s) is named with its stderr, and the next call gets a new one', async (way, what) => {
  const { add, misbehave } = client(stdio(), { call: way === 'hang' ? 0.5 : 30 });
  const said = await failure(misbehave(way));
  expect(said).toMatch(/^RUN-001 The MCP server docs [^]*Its last stderr:\n[^]*handling tools\/call$/);
  expect(said).toMatch(what);
  expect(await add()).toEqual({ sum: 3 });
});

test.each([
  [{ args: [FIXTURE, 'die'] }, 30, /exited with 3[^]*handling initialize/],
  [{ args: [FIXTURE, 'garbage'] }, 30, /wrote "<html>oops"/],
  [{ args: [FIXTURE, 'hang'] }, 0.2, /did not answer within 0.2 seconds/],
  [{ command: 'no-such-server' }, 30, /did not start: .*no-such-server/],
])('a server that fails to start is named too (%#)', async (server, start, what) => {
  const said = await failure(client(stdio(server), { start }).add());
  expect(said).toMatch(/^RUN-001 The MCP server docs /);
  expect(said).toMatch(what);
});

test("a step's timeout says which server it was waiting for", async () => {
  const { misbehave, exists } = client(stdio());
  const timeout = new AbortController();
  const said = failure(misbehave('hang', { signal: timeout.signal }));
  await until(() => exists('hanging.txt'));
  timeout.abort(new HeddleError('RUN-007', 'It timed out.'));
  expect(await said).toMatch(/^RUN-007 It timed out\. The MCP server docs had not answered\.\nIts last stderr/);
});

test.for(['stateless', 'reject'])(
  'a server at a url gets its headers, with their secrets (older clients: %s)',
  async (legacy) => {
    const handle = toNodeHandler(
      createMcpHandler(
        () => {
          const server = new McpServer({ name: 'remote', version: '1' });
          server.registerTool('add', {}, () => ({ content: [{ type: 'text', text: 'three' }] }));
          return server;
        },
        { legacy },
      ),
    );
    const http = createServer((request, response) => {
      if (request.headers.authorization === `Bearer ${SECRET}`) void handle(request, response);
      else response.writeHead(401).end('Who are you?');
    });
    await once(http.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => http.close().closeAllConnections());
    const url = `http://127.0.0.1:${http.address().port}/mcp`;
    const known = client({ url, headers: { Authorization: 'Bearer {{ secrets.API_TOKEN }}' }, secrets: ['API_TOKEN'] });
    expect([(await known.discover())[0].name, await known.add()]).toEqual(['mcp:docs/add', 'three']);
    expect(await failure(known.misbehave('pid'))).toMatch(/docs answered with the error -32602: .*misbehave/);
    expect(await failure(client({ url, headers: {}, secrets: [] }).add())).toMatch(/docs failed: .*Who are you/);
  },
);

test('a program that speaks only the newest version is started again in that', async () => {
  const [server, streams] = ['', '/stdio'].map((path) => import.meta.resolve(`@modelcontextprotocol/server${path}`));
  const source = `import { McpServer } from '${server}'; import { serveStdio } from '${streams}';
    serveStdio(() => {
      const server = new McpServer({ name: 'new', version: '1' });
      server.registerTool('add', {}, () => ({ content: [{ type: 'text', text: 'three' }] }));
      return server;
    }, { legacy: 'reject' });`;
  expect(await client(stdio({ args: ['--input-type=module', '-e', source] })).add()).toBe('three');
});
