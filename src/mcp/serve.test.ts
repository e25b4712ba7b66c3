import { once } from 'node:events';
import fs from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { scratch, until } from '../../test/scratch.ts';

const greet = `description: Greets.
inputs: [{name: who}]
outputs: {who: input.who, task: task}
steps: [{name: done, decide: 'true'}]`;
const which = (name) => `output: {schema: {type: object}}
outputs: {name: it}
steps: [{name: it, decide: '"${name}"'}]`;
const gated = 'steps: [{name: ship, human_gate: {before: true}, decide: "true"}]';
const slow = `outputs: {said: work}
steps: [{name: work, script: {command: sh, args: [-c, 'until [ -e go.txt ]; do sleep 0.05; done; printf done']}}]`;

async function connect(transport, options = {}) {
  const client = new Client({ name: 'test', version: '1' }, options);
  await client.connect(transport);
  onTestFinished(() => client.close());
  const call = (name, args = {}) => client.callTool({ name, arguments: args });
  return {
    client,
    call,
    told: async (name, args?) => JSON.parse((await call(name, args)).content[0].text),
    tools: async () => Object.fromEntries((await client.listTools()).tools.map((tool) => [tool.name, tool])),
  };
}

async function served(project, args = [], options = {}) {
  const { dir: cwd, env } = project;
  const transport = new StdioClientTransport({ command: 'heddle', args: ['mcp', ...args], cwd, env });
  return { ...(await connect(transport, options)), pid: transport.pid };
}

test('each workflow is a typed tool, and each way that a call ends has its result', async () => {
  const project = scratch({
    greet,
    gated,
    pick: which('plain'),
    'pick@fast': which('fast'),
    own: 'inputs: [{name: task, type: integer}]\noutputs: {n: input.task}\nsteps: [{name: a, decide: "true"}]',
    ask: 'outputs: {said: a}\nsteps: [{name: a, agent: review}]',
    stop: 'steps: [{name: a, end: {status: failed, message: No.}}]',
    broken: 'steps: [{name: a, decide: "true", next: nowhere}]',
  });
  const { call, told, tools } = await served(project, project.answers({ a: { text: 'Scripted.' } }));
  const listed = await tools();
  expect(listed.wf_greet).toMatchObject({
    description: 'Greets.',
    inputSchema: { required: ['who'], properties: { task: { type: 'string' } } },
    outputSchema: { properties: { who: { type: 'string' } } },
  });
  expect([listed.wf_pick.inputSchema.properties.impl.enum, listed.wf_broken]).toEqual([['fast'], undefined]);
  expect(Object.keys(listed).filter((name) => !name.startsWith('wf_'))).toEqual(['run_status', 'run_cancel']);

  expect((await call('wf_greet', { who: 'Zoë', task: 'Wave' })).structuredContent).toEqual({
    who: 'Zoë',
    task: 'Wave',
  });
  expect([await told('wf_pick'), await told('wf_pick', { impl: 'fast' })]).toEqual([
    { name: 'plain' },
    { name: 'fast' },
  ]);
  expect([await told('wf_own', { task: 3 }), await told('wf_ask')]).toEqual([{ n: 3 }, { said: 'Scripted.' }]);

  expect((await told('wf_greet', { who: 1 })).error).toMatchObject({ code: 'RUN-002', details: [{ path: '/who' }] });
  expect((await told('wf_pick', { impl: '/../greet.yaml' })).error.code).toBe('RUN-002');
  expect((await told('wf_broken')).error.code).toBe('FLOW-001');
  expect(await told('wf_stop')).toMatchObject({ status: 'failed', error: { code: 'RUN-012', message: 'No.' } });
  expect((await call('wf_stop')).isError).toBe(true);
  await expect(call('wf_./greet.yaml')).rejects.toThrow(/no tool/);

  const { run, holds } = await told('wf_gated');
  expect(holds).toMatchObject([{ reason: 'human_gate:ship' }]);
  expect((await told('run_cancel', { run: run.slice(0, 8) })).error.code).toBe('RUN-011');
  expect((await told('run_status', { run })).status).toBe('held');
  const other = await served(scratch({}, { HEDDLE_HOME: project.env.HEDDLE_HOME }));
  expect((await other.told('run_cancel', { run })).error.message).toMatch(/This project has no run/);
  expect((await told('run_cancel', { run })).status).toBe('cancelled');
});

test('the list follows the files, and the client is told', async () => {
  const project = scratch({ greet });
  let changes = 0;
  const listChanged = { tools: { autoRefresh: false, debounceMs: 0, onChanged: () => changes++ } };
  const { tools, told } = await served(project, [], { listChanged, versionNegotiation: { mode: 'auto' } });
  await tools();
  project.write('added', which('new'));
  await until(() => changes > 0);
  expect(await told('wf_added')).toEqual({ name: 'new' });
  const before = changes;
  project.write('.claude/workflows/script.js', 'return 1');
  await until(() => changes > before);
  fs.rmSync(join(project.dir, '.heddle/workflows/greet.yaml'));
  expect((await tools()).wf_greet).toBeUndefined();
});

test('a run outlasts the wait and its killed server, unless it is cancelled', async () => {
  const project = scratch({ slow }, { HEDDLE_MCP_WAIT: '0' });
  const first = await served(project);
  const [kept, dropped] = await Promise.all([first.told('wf_slow'), first.told('wf_slow')]);
  expect([kept.status, dropped.status]).toEqual(['running', 'running']);
  process.kill(first.pid, 'SIGKILL');
  const { told } = await served(project);
  expect((await told('run_cancel', { run: dropped.run })).status).toBe('cancelled');
  project.write('go.txt', '');
  expect(await told('run_status', { run: kept.run, wait_seconds: 30 })).toMatchObject({
    status: 'succeeded',
    outputs: { said: 'done' },
  });
});

test('over HTTP it serves only a local caller with the token', async () => {
  const project = scratch({ greet });
  const [said] = await once(project.start('heddle', 'mcp', '--http').stderr, 'data');
  const [, url, port, authorization] = /(http:\/\/127\.0\.0\.1:(\d+)\/mcp)\nAuthorization: (.*)/.exec(String(said));
  const status = async (headers) =>
    (await once(request(url, { method: 'POST', headers }).end(), 'response'))[0].statusCode;
  expect([await status({}), await status({ authorization: 'Bearer wrong' })]).toEqual([401, 401]);
  expect(await status({ authorization, origin: 'https://example.com' })).toBe(403);
  expect(await status({ authorization, host: 'example.com' })).toBe(403);
  for (const mode of ['legacy', 'auto']) {
    const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { authorization } } });
    const { told } = await connect(transport, { versionNegotiation: { mode } });
    expect((await told('wf_greet', { who: mode })).who).toBe(mode);
  }
  expect(await project.exec('heddle', 'mcp', '--http', '--port', port)).toMatchObject({
    exit: 2,
    stderr: expect.stringMatching(/Cannot serve on port/),
  });
});

test('it ends with its input, and does not start without its answers', async () => {
  const project = scratch();
  expect(await project.exec('heddle', 'mcp')).toEqual({ exit: 0, stdout: '', stderr: '' });
  expect((await project.exec('heddle', 'mcp', '--answers', 'nope.yaml')).exit).toBe(2);
});
