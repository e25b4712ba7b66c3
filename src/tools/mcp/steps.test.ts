import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { scratch } from '../../../test/scratch.ts';
import { openProject } from '../../project/project.ts';

const SERVER = readFileSync(new URL('server.fixture.mjs', import.meta.url), 'utf8');
const calling = (way, more = '') =>
  `steps: [{name: call, ${more} invoke: {tool: "mcp:docs/misbehave", args: {way: ${way}}}}]`;

async function locked(workflows) {
  const config = 'mcp_servers: {docs: {command: node, args: [server.mjs]}}';
  const files = scratch({ 'server.mjs': SERVER, '.heddle/config.yaml': config, ...workflows });
  const project = openProject(files.options);
  onTestFinished(() => project.close());
  await project.lock();
  return { project, files };
}

test('a server that dies or hangs fails its step by name, and the run can be resumed', async () => {
  const { project, files } = await locked({ dies: calling('die'), hangs: calling('hang', 'timeout_minutes: 0.005,') });
  const [dead, hung] = [await project.run('dies'), await project.run('hangs')];
  expect(dead.error).toMatchObject({ code: 'RUN-001', address: 'call#1' });
  expect(dead.error.message).toMatch(/server docs exited with 3[^]*handling tools\/call/);
  expect(hung.error).toMatchObject({ code: 'RUN-007', message: expect.stringMatching(/server docs had not answered/) });
  files.write('server.mjs', SERVER.replace('process.exit(3)', "text('mended')"));
  expect((await project.resume(dead.run)).status).toBe('succeeded');
});

test('an agent reads pages of text, and is shown a failure', async () => {
  const { project } = await locked({ w: 'steps: [{name: work, agent: review, tools: ["mcp:docs/*", list_files]}]' });
  const calls = [
    { tool: 'mcp:docs/misbehave', args: { way: 'die' } },
    { tool: 'mcp:docs/add', args: { a: 1, b: 2 } },
    { tool: 'list_files', args: { depth: 1 } },
  ];
  const { run, status } = await project.run('w', { answers: { work: { text: 'Done.', calls } } });
  expect([status, ...(await project.step(run, 'work#1')).calls.slice(0, 3)]).toMatchObject([
    'succeeded',
    { ok: false, code: 'RUN-001' },
    { ok: true, output: '{"sum":3}' },
    { ok: true, output: '.heddle/\nREADME.md\nserver.mjs' },
  ]);
});
