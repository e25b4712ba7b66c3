import { symlinkSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { hasSandbox, PACKAGE, scratch, until } from '../../../../test/scratch.ts';
import { openProject } from '../../../project/project.ts';
import { serveReplies } from '../replies.fixture.ts';
import { PATIENCE } from './worker.ts';

const AGENT = `${PACKAGE}src/agents/backends/acp/agent.fixture.mjs`;
const ONE_STEP = 'outputs: [work]\nsteps: [{name: work, agent: dev}]';

function open(files, plays, { config = {}, env = {}, forgetful = false } = {}) {
  const small = { command: 'node', args: [AGENT, JSON.stringify({ plays, forgetful })], secrets: ['SMALL_KEY'] };
  const text = JSON.stringify({ model: 'acp/small', acp_agents: { small }, ...config });
  const folder = scratch({ ...files, '.heddle/config.yaml': text }, env);
  const project = openProject(folder.options);
  onTestFinished(() => project.close());
  return { folder, project };
}

function impatient(seconds) {
  const usual = { ...PATIENCE };
  Object.assign(PATIENCE, seconds);
  onTestFinished(() => void Object.assign(PATIENCE, usual));
}

describe.skipIf(!hasSandbox)('a coding agent', () => {
  test('edits, calls a workflow, is repaired, and is continued by a reader that cannot write', async () => {
    const w = `
outputs: {score: edit, look: look}
steps:
  - {name: edit, agent: dev, returns: integer, workflows: [double]}
  - {name: look, agent: review, continue: edit, prompt: Look again.}`;
    const double =
      'inputs: [{name: n, type: integer}]\noutputs: [d]\nsteps: [{name: d, inputs: {n: input.n}, decide: n * 2}]';
    const write = ['sh', 'echo $SMALL_KEY,$OPENAI_API_KEY; echo hi >> a.txt; mkdir .claude'];
    const { folder, project } = open(
      { w, double },
      [
        {
          on: 'cannot be accepted',
          moves: [
            ['usd', 0.25],
            ['finalize', { value: 8 }],
          ],
        },
        { on: 'Look again', moves: [write, ['usd', 0.125], ['recall']] },
        {
          moves: [
            ['list'],
            write,
            ['call', 'wf_double', { n: 4 }],
            ['usd', 0.5],
            ['tokens', 90, 10],
            ['finalize', { value: 'x' }],
          ],
        },
      ],
      { env: { SMALL_KEY: 'its-own-key', OPENAI_API_KEY: 'another-key' } },
    );
    const { run, outputs, usage } = await project.run('w', { task: 'The task.' });
    expect([outputs.score, folder.read('a.txt'), folder.exists('./.claude')]).toEqual([8, 'hi\n', false]);
    expect(usage).toMatchObject({ usd: 0.875, input_tokens: 90, output_tokens: 10 });
    expect(outputs.look).toMatch(
      /^\[prompt\] <role>.*The task.*cannot be accepted.*read-only for this step.*Look again/s,
    );
    expect(outputs.look.split('The task.')).toHaveLength(2);

    const [edit, look] = await Promise.all(['edit#1', 'look#1'].map((address) => project.step(run, address)));
    expect(edit.report).toMatch(/^wf_double .*finalize\s+\{"d":8\}$/);
    expect(edit.calls).toMatchObject([
      { tool: 'execute', output: '***,\n' },
      { tool: 'wf_double', ok: true },
    ]);
    expect(edit.warnings).toEqual([expect.stringContaining('protected path .claude')]);
    expect(look.calls[0].output).toContain('Read-only file system');
  });

  test.each([false, true])(
    'goes on after a gate in a call, which it cannot repeat (forgetful: %s)',
    async (forgetful) => {
      const files = {
        w: 'outputs: [work]\nsteps: [{name: work, agent: dev, workflows: [ship]}]',
        ship: 'outputs: [go]\nsteps: [{name: go, human_gate: {before: true}, script: {command: echo, args: [shipped]}}]',
      };
      const { project } = open(files, [{ moves: [['call', 'wf_ship', {}], ['usd', 1], ['recall']] }], { forgetful });
      const { run, holds } = await project.run('w', { task: 'The task.' });
      expect(holds).toMatchObject([{ address: 'work#1/wf_ship#1/go#1' }]);
      const { outputs, usage } = await project.approve(run);
      expect(outputs.work).toMatch(/^\{"go":"shipped.*The task.*finished_call tool="wf_ship".*shipped/s);
      expect(outputs.work.split('[prompt]')).toHaveLength(forgetful ? 2 : 3);
      // It never said what it had spent before the gate.
      expect(usage.usd).toBeNull();
    },
  );

  test('is paused for a slow call, and for what a person says', async () => {
    impatient({ call: 0 });
    const files = {
      w: 'outputs: [work]\nsteps: [{name: work, agent: dev, workflows: [slow]}]',
      slow: 'steps: [{name: pause, wait: 0.1}]',
    };
    const { folder, project } = open(files, [
      { on: 'Use tabs', moves: [['say', 'Tabs it is.']] },
      { on: 'finished_call', moves: [['sh', 'touch started'], ['wait']] },
      { moves: [['call', 'wf_slow', {}], ['wait']] },
    ]);
    const { run, finished } = await project.start('w');
    await until(() => folder.exists('./started'));
    await project.steer(run, 'Use tabs.');
    expect((await finished).outputs.work).toMatch(/Tabs it is\.$/);
  });

  test('is granted nothing once it is paused, and a call that it left open does not keep a person out', async () => {
    impatient({ call: 0 });
    const files = {
      w: 'outputs: [work]\nsteps: [{name: work, agent: dev, workflows: [slow]}]',
      slow: 'steps: [{name: pause, wait: 0.1}]',
    };
    const left = ['update', { sessionUpdate: 'tool_call', toolCallId: 'left', title: 'Build' }];
    const { folder, project } = open(files, [
      { on: 'Use tabs', moves: [['ask', 'two', ['allow_once']]] },
      {
        on: 'finished_call',
        moves: [
          ['sh', 'touch started'],
          ['askLate', 'one', ['allow_once']],
        ],
      },
      { moves: [left, ['call', 'wf_slow', {}], ['wait']] },
    ]);
    const { run, finished } = await project.start('w');
    await until(() => folder.exists('./started'));
    await project.steer(run, 'Use tabs.');
    expect((await finished).outputs.work).toMatch(/\[cancelled\]\s*\[allow_once\]$/);
  });

  test('has its messages kept apart, and a call listed that it only asked for', async () => {
    const say = (messageId, text) => [
      'update',
      { sessionUpdate: 'agent_message_chunk', messageId, content: { type: 'text', text } },
    ];
    const moves = [
      say('a', 'One'),
      say('a', '.'),
      say('b', 'Two.'),
      ['ask', 'made-up', ['reject_always', 'reject_once']],
      ['ask', 'real', ['allow_always', 'allow_once']],
      ['update', { sessionUpdate: 'tool_call_update', toolCallId: 'real', status: 'completed' }],
    ];
    const { project } = open({ w: ONE_STEP }, [{ moves }]);
    const { report, calls } = await project.step((await project.run('w')).run, 'work#1');
    expect(report).toBe('One.\n\nTwo.[reject_once][allow_once]');
    expect(calls).toMatchObject([{ tool: 'execute', args: { title: 'Deploy' }, ok: true }]);
  });

  test('that dies fails its step, and the run can be resumed', async () => {
    const { folder, project } = open({ w: ONE_STEP }, [
      {
        moves: [
          ['log', 'last words'],
          ['exitUnless', 'mended'],
          ['say', 'Done.'],
        ],
      },
    ]);
    const { run, error } = await project.run('w');
    expect(error).toMatchObject({
      code: 'RUN-010',
      message: expect.stringMatching(/acp\/small.*exited with 7.*last words/s),
    });
    folder.write('./mended', '');
    expect(await project.resume(run)).toMatchObject({ outputs: { work: 'Done.' }, usage: { usd: null } });
  });

  test.each([
    ['hangs', [['wait']], /no sign of life/, { silence: 0.5 }],
    ['sends nonsense', [['stray', '<html>'], ['wait']], /wrote "<html>"/, { nonsense: 0 }],
    [
      'gives an error as its text',
      [
        ['say', 'HTTP 500'],
        ['status', 'systemError'],
      ],
      /in an error: HTTP 500/,
      {},
    ],
    ['stops for no known reason', [['stop', 'constructor']], /reason "constructor"/, {}],
  ])('that %s fails its step', async (_, moves, message, patience) => {
    impatient(patience);
    const { error } = await open({ w: ONE_STEP }, [{ moves }]).project.run('w');
    expect(error).toMatchObject({ code: 'RUN-010', address: 'work#1', message: expect.stringMatching(message) });
  });

  test('sees no workspace where the step has no tool for files', async () => {
    const w = 'steps: [{name: work, agent: dev, tools: []}]';
    const { project } = open({ w }, [{ moves: [['sh', 'cat README.md']] }]);
    const { calls } = await project.step((await project.run('w')).run, 'work#1');
    expect(calls[0].output).toContain('No such file');
  });

  test('starts no turn once the money is spent', async () => {
    const w = 'steps: [{name: one, agent: dev}, {name: two, agent: dev}]';
    const config = { budget: { usd: 1 }, prices: { 'acp/small': { input: 1, output: 10 } } };
    const { project } = open({ w }, [{ moves: [['tokens', 1e6, 1e5]] }], { config });
    expect(await project.run('w')).toMatchObject({
      holds: [{ address: 'two#1', reason: 'budget' }],
      usage: { usd: 2 },
    });
  });

  test('takes over from a model of an API, and hands over to one', async () => {
    const note = 'outputs: [n]\nsteps: [{name: n, decide: "\'noted\'"}]';
    const w = 'outputs: [work]\nsteps: [{name: work, agent: dev, workflows: [note]}]';
    const api = await serveReplies([{ text: 'First this.', call: ['wf_note', {}] }, 'quota', { text: 'Finished.' }]);
    const model = ['acp/codex', 'mock/one', 'acp/small', 'mock/two'];
    const plays = [
      {
        on: 'First this[^]*noted',
        moves: [
          ['call', 'wf_note', { other: 1 }],
          ['error', "You've hit your limit"],
        ],
      },
    ];
    const { project } = open({ w, note }, plays, { config: { model, providers: api.providers } });
    const { run, outputs } = await project.run('w');
    expect(outputs.work).toBe('First this.\n\nFinished.');
    expect(api.requests[2]).toMatch(/noted.*other/);
    expect((await project.step(run, 'work#1')).warnings.join('\n')).toMatch(
      /mock\/one took over.*npm install.*acp\/small took over.*mock\/two took over, because acp\/small is out of quota/s,
    );
  });
});

test.each([
  ['permits: {read: true, exec: [npm]}', {}, 'SEC-006', /Step work: acp\/small.*exec: true/],
  ['budget: {usd: 1}', {}, 'SEC-006', /price of acp\/small/],
  ['', { model: 'acp/other' }, 'RUN-006', /unknown agent.*acp\/small/],
  ['', { model: 'acp/claude' }, 'RUN-006', /npm install -g @agentclientprotocol\/claude-agent-acp/],
])('a run is refused for %j with %j', async (block, config, code, message) => {
  const { project } = open({ w: `${block}\n${ONE_STEP}` }, [], { config });
  await expect(project.run('w')).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
  expect(await project.runs()).toEqual([]);
});

test.runIf(process.platform === 'linux')('a run is refused where there is no sandbox for the agent', async () => {
  const { folder, project } = open({ w: ONE_STEP }, []);
  folder.env.PATH = `${folder.top}/bin`;
  await expect(project.run('w')).rejects.toMatchObject({ code: 'SEC-006' });
});

test('installed agents are found, and explained', async () => {
  const folder = scratch({ w: ONE_STEP, 'tool.sh': '' });
  const project = openProject(folder.options);
  const install = (name) => symlinkSync(`${folder.dir}/tool.sh`, `${folder.top}/bin/${name}`);
  folder.env.PATH = `${folder.top}/bin`;
  install('codex');
  expect((await project.health()).problems[0]).toMatch(/codex is installed, but.*npm install -g \S+codex-acp/);
  install('codex-acp');
  install('gemini');
  expect(await project.health()).toMatchObject({
    model: 'acp/codex',
    available: ['acp/codex', 'acp/gemini'],
    problems: [],
  });
  expect((await project.explain('w')).backends).toEqual([
    { model: 'acp/codex', reserves_each_call: false, resumes_mid_turn: false, exact_tools: false, priced: false },
  ]);
});
