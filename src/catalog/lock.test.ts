import { expect, test } from 'vitest';
import { catalogProject, TRIVIAL } from './catalog.fixture.ts';

const LOCK = '.heddle/heddle.lock';
const AGENT = "steps: [{name: work, agent: dev, workflows: ['lint-*']}]";

test('a glob takes in nothing new until the next lock', async () => {
  const p = catalogProject({ w: AGENT, 'lint-js': TRIVIAL });
  await p.lock();
  expect(JSON.parse(p.read(LOCK)).capabilities['.heddle/workflows/w.yaml'].work.workflows).toEqual(['lint-js']);
  expect(await p.faults('w')).toEqual([]);
  p.write('lint-and-deploy', TRIVIAL);
  expect(await p.faults('w')).toEqual([expect.stringMatching(/^COMP-001 .*lockfile/)]);
  await p.lock();
  expect(await p.faults('w')).toEqual([]);
});

test("an MCP server's tools are checked from the lockfile, while the config has the server", async () => {
  const p = catalogProject({
    '.heddle/config.yaml': 'mcp_servers: {docs: {command: docs-server}}',
    w: "steps: [{name: find, invoke: {tool: 'mcp:docs/find'}}]",
  });
  const unknown = [expect.stringMatching(/^WIRE-006/)];
  expect(await p.faults('w')).toEqual(unknown);
  const tool = { description: '', input: { type: 'object' }, output: {}, needs: 'tools' };
  await p.lock(async (server) => [{ name: `mcp:${server}/find`, ...tool }]);
  await expect(p.lock(() => Promise.reject(new Error('It died.')))).rejects.toThrow('It died.');
  expect(await p.faults('w')).toEqual([]);
  p.write('.heddle/config.yaml', '');
  expect(await p.faults('w')).toEqual(unknown);
});

test('a pin is dropped once nothing uses it, but not while its file is broken', async () => {
  const p = catalogProject({ w: "steps: [{name: call, workflow: 'registry:acme/greet@v1'}]" });
  p.publish('greet', { '.heddle/workflows/greet.yaml': TRIVIAL });
  await p.lock();
  const before = p.read(LOCK);
  p.write('w', 'steps: [');
  await p.lock();
  expect(p.read(LOCK)).toBe(before);
  p.write('w', TRIVIAL);
  await p.lock();
  expect(JSON.parse(p.read(LOCK)).remotes).toEqual({});
});

test.each(['<<<<<<< HEAD', 'null', '{"version": 1, "remotes": {"x": {"digest": "../y"}}}'])(
  'the damaged lockfile %s stops what it may have pinned, until lock writes a new one',
  async (text) => {
    const p = catalogProject({ w: AGENT, 'lint-js': TRIVIAL, [LOCK]: text });
    expect(await p.faults('lint-js')).toEqual([]);
    expect(await p.faults('w')).toEqual([expect.stringMatching(/^COMP-001 .heddle\/heddle.lock is damaged/)]);
    expect(p.open().workflow('registry:acme/greet@v1').missing).toContain('damaged');
    await p.lock();
    expect(await p.faults('w')).toEqual([]);
  },
);
