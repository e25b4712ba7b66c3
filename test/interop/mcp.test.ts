import { expect, test } from 'vitest';
import { serveModel, withPeers } from './peers.fixture.ts';

const double = `
description: Doubles a number.
inputs: [{name: n, type: integer}]
outputs: [twice]
steps: [{name: twice, inputs: {n: input.n}, decide: n * 2, returns: integer}]`;

test('the MCP Inspector lists and calls workflows', async () => {
  const project = withPeers({ double, gated: 'steps: [{name: go, human_gate: {before: true}, wait: 0}]' });
  async function inspect(method, ...more) {
    const env = ['-e', `HEDDLE_HOME=${project.env.HEDDLE_HOME}`];
    const { stdout, stderr } = await project.exec(
      'mcp-inspector',
      '--cli',
      'heddle',
      'mcp',
      ...env,
      '--method',
      method,
      ...more,
    );
    if (!stdout) throw new Error(stderr);
    return JSON.parse(stdout);
  }
  const { tools } = await inspect('tools/list');
  expect(tools.find(({ name }) => name === 'wf_double')).toMatchObject({
    inputSchema: { properties: { n: { type: 'integer' } }, required: ['n'] },
    outputSchema: { properties: { twice: { type: 'integer' } } },
  });
  const called = await inspect('tools/call', '--tool-name', 'wf_double', '--tool-arg', 'n=21');
  expect(called.structuredContent).toEqual({ twice: 42 });
  const held = JSON.stringify(await inspect('tools/call', '--tool-name', 'wf_gated'));
  const [{ run, status }] = await project.heddle('runs');
  expect([status, held]).toEqual(['held', expect.stringContaining(run)]);
});

test.each(['anthropic/claude-sonnet-4-5', 'acp/claude'])('%s calls server-everything', async (model) => {
  const { url, requests } = await serveModel([['get-sum', { a: 40, b: 2 }], ['finalize', {}], 'Done.']);
  const config = { model, mcp_servers: { everything: { command: 'mcp-server-everything', args: ['stdio'] } } };
  const project = withPeers(
    {
      '.heddle/config.yaml': JSON.stringify(config),
      w: 'steps: [{name: add, agent: dev, tools: ["mcp:everything/get-sum"]}]',
    },
    { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: 'made-up-key-for-loopback' },
  );
  expect((await project.exec('heddle', 'lock')).exit).toBe(0);
  const ran = await project.heddle('run', 'w');
  expect(ran).toMatchObject({ status: 'succeeded' });
  expect(requests[1].text).toContain('is 42');
  const { calls } = await project.heddle('show', ran.run, '--step', 'add#1');
  expect(calls).toMatchObject([{ tool: 'mcp:everything/get-sum', ok: true }]);
});
