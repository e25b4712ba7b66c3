import { describe, expect, test } from 'vitest';
import { scripting, write } from '../../src/javascript/script.fixture.ts';
import { hasSandbox } from '../scratch.ts';

const submission = (script, more = {}) => ({ tool: 'Workflow', args: { script, ...more } });
const FILES = {
  edit: 'steps: [{name: inner, agent: assistant}]',
  secret: 'steps: [{name: nap, wait: 0}]',
  'shared.txt': 'base\n',
};

/** Runs a lead whose model submits `script`. `keys` are more of the lead's. */
async function submit(script, answers = {}, { keys = '', config = '', args = {}, ...options } = {}) {
  const lead = `steps: [{name: lead, agent: assistant, workflows: [edit], ${keys}}]`;
  const scene = scripting({ ...FILES, lead }, config);
  const summary = await scene.project.run('lead', {
    answers: { lead: { text: 'Done.', calls: [submission(script, args)] }, '*': { text: 'Seen.' }, ...answers },
    ...options,
  });
  const callsOf = async (address) => (await scene.project.step(summary.run, `lead#1${address}`)).calls;
  return { ...scene, summary, callsOf };
}

test('the model gets the result in its turn, with a warning for each agent that failed', async () => {
  const script = 'return parallel(args.map((label) => () => agent("Look", { label })))';
  const { callsOf } = await submit(
    script,
    { b: { error: 'overloaded' } },
    { args: { args: ['a', 'b'] }, config: 'limits: {max_concurrent_agents: 1}' },
  );
  expect((await callsOf(''))[0].output).toEqual({
    result: ['Seen.', null],
    warnings: [expect.stringContaining('overloaded')],
  });
});

test('a script with a fault is an error for the model, and no failure of its step', async () => {
  const { summary, callsOf } = await submit('\nconst = 1');
  expect(summary.status).toBe('succeeded');
  expect(await callsOf('')).toMatchObject([
    { ok: false, code: 'RUN-008', output: expect.stringContaining('script:2:7') },
  ]);
});

test('a background script gives a handle, and its result before the step ends, even across a hold', async () => {
  const { project, summary, callsOf } = await submit(
    'return agent("Ask", { label: "a" })',
    { a: [{ status: 'hold' }, { text: 'Late.' }] },
    { args: { background: true } },
  );
  expect(summary.holds).toMatchObject([{ reason: 'needs_input:a' }]);
  expect((await project.resume(summary.run, { feedback: 'Go.' })).status).toBe('succeeded');
  expect((await callsOf('')).map(({ output }) => output)).toEqual([{ handle: 'script-1' }, { result: 'Late.' }]);
});

test('a script can be read afterwards, and saved as a workflow that is just as isolated', async () => {
  const script = "export const meta = { isolated: false, }\nawait workflow('edit')\nreturn agent('Look')";
  const { project, place, summary } = await submit(script);
  expect((await project.step(summary.run, 'lead#1/Workflow#1')).script.text).toBe(script);
  expect(await project.save(summary.run, 'kept')).toBe('.heddle/workflows/kept.js');
  await expect(project.save(summary.run, 'kept')).rejects.toThrow('already');
  await expect(project.save(summary.run, '../out')).rejects.toThrow('cannot name');
  const again = await project.run('kept', { answers: { '*': { text: 'Seen.', calls: [write('new.txt')] } } });
  expect([again.outputs, place.exists('new.txt')]).toEqual([{ result: 'Seen.' }, false]);
});

test.skipIf(!hasSandbox)(
  'beneath an isolated script no command writes, and a callee may ask for a worktree',
  async () => {
    const { place, run } = scripting({
      '.heddle/config.yaml': 'merge: {verify: ["true"]}',
      touch: 'steps: [{name: touch, script: {command: touch, args: [command.txt], trusted: true}, on_fail: continue}]',
      apart: 'steps: [{name: apart, agent: dev, isolation: worktree}]',
    });
    const shell = (file) => ({ calls: [{ tool: 'shell', args: { command: `touch ${file}` } }] });
    const { status } = await run(
      `export const meta = { isolated: true, workflows: ['touch', 'apart'] }
    await agent('x'); await workflow('touch'); await workflow('apart')`,
      { answers: { apart: shell('merged.txt'), '*': shell('shell.txt') } },
    );
    expect([status, ...['shell.txt', 'command.txt', 'merged.txt'].map(place.exists)]).toEqual([
      'succeeded',
      false,
      false,
      true,
    ]);
  },
);

describe("a model's script cannot", () => {
  const writer = (label) => `agent('Write', { label: '${label}', isolation: 'worktree' })`;

  test('widen a budget', async () => {
    const script =
      'export const meta = { budget: { usd: 99 } }\ntry { budget.total = 1e9 } catch {}\nfor (;;) await agent("x", { budget: { usd: 99 } })';
    const { summary } = await submit(script, { '*': { usd: 1 } }, { budget: { usd: 2 } });
    expect(summary).toMatchObject({ holds: [{ reason: 'budget' }], usage: { usd: 2 } });
  });

  test('delegate, at any depth', async () => {
    const calls = [submission('return 1'), { tool: 'call_agent', args: { agent: 'review', task: 'Help.' } }];
    const { callsOf } = await submit("await agent('x', { agentType: 'assistant' }); await workflow('edit')", {
      '*': { calls },
    });
    const made = [...(await callsOf('/Workflow#1/agent#1')), ...(await callsOf('/Workflow#1/edit#1/inner#1'))];
    expect(made.map(({ code }) => code)).toEqual(Array(4).fill('SEC-004'));
  });

  test('grant a tool that its agent lacks', async () => {
    const calls = [
      { tool: 'list_files', args: {} },
      { tool: 'read_file', args: { path: 'shared.txt' } },
    ];
    const { callsOf } = await submit(
      "await agent('x', { tools: ['list_files'] })",
      { '*': { calls } },
      { keys: 'tools: [Workflow, read_file]' },
    );
    expect((await callsOf('/Workflow#1/agent#1')).map(({ ok }) => ok)).toEqual([false, true]);
  });

  test("call a workflow that is not its agent's", async () => {
    const { callsOf } = await submit("export const meta = { workflows: ['secret'] }\nawait workflow('secret')");
    expect(await callsOf('')).toMatchObject([{ ok: false, output: expect.stringContaining('SEC-004') }]);
  });

  test('write outside a worktree, by an agent or by a callee', async () => {
    const { place } = await submit("await agent('x'); await workflow('edit')", { '*': { calls: [write('new.txt')] } });
    expect(place.exists('new.txt')).toBe(false);
  });

  test('merge its own patch', async () => {
    const { place, summary } = await submit(`await ${writer('a')}`, {
      a: { result: 'approved', calls: [write('new.txt')] },
    });
    expect([summary.holds[0].reason, place.exists('new.txt')]).toEqual(['merge:a', false]);
  });

  test('settle a conflict', async () => {
    const answers = {
      a: { text: 'A', calls: [write('shared.txt', 'a\n')] },
      b: { text: 'B', calls: [write('shared.txt', 'b\n')] },
    };
    const script = `return Promise.all([${writer('a')}, ${writer('b')}])`;
    const { place, callsOf } = await submit(script, answers, { config: 'merge: {verify: [sleep, "0.3"]}' });
    const [{ output }] = await callsOf('');
    expect(output.result.filter(Boolean).map((text) => `${text.toLowerCase()}\n`)).toEqual([place.read('shared.txt')]);
    expect(output.warnings).toEqual([expect.stringContaining('RUN-009')]);
  });
});
