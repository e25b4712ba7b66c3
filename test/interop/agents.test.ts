import { once } from 'node:events';
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { until } from '../scratch.ts';
import { withNamespaces } from './namespaces.fixture.ts';
import { serveModel, withPeers } from './peers.fixture.ts';

const KEY = 'made-up-key-for-loopback';

/** For each agent: its shell tool, its key, how it is pointed at the mock, and a made-up login. */
const AGENTS = [
  {
    name: 'claude',
    shell: (command) => ['Bash', { command }],
    key: 'ANTHROPIC_API_KEY',
    url: 'ANTHROPIC_BASE_URL',
    home: {},
    login: {
      '.claude/.credentials.json': { claudeAiOauth: { accessToken: KEY, scopes: ['user:inference'], expiresAt: 4e12 } },
    },
  },
  {
    name: 'codex',
    shell: (cmd) => ['exec_command', { cmd }],
    key: 'OPENAI_API_KEY',
    url: 'OPENAI_BASE_URL',
    home: { '.codex/config.toml': 'model = "gpt-5"\n[analytics]\nenabled = false\n' },
    login: { '.codex/auth.json': { OPENAI_API_KEY: KEY } },
  },
  {
    name: 'gemini',
    shell: (command) => ['run_shell_command', { command }],
    key: 'GEMINI_API_KEY',
    url: 'GOOGLE_GEMINI_BASE_URL',
    home: {
      '.gemini/settings.json':
        '{"model": {"name": "gemini-2.5-pro"}, "privacy": {"usageStatisticsEnabled": false}, "security": {"auth": {"selectedType": "gemini-api-key"}}}',
    },
    login: { '.gemini/.env': `GEMINI_API_KEY=${KEY}\n` },
  },
];

const processesIn = (folder) =>
  fs.readdirSync('/proc').filter((pid) => {
    try {
      return fs.readlinkSync(`/proc/${pid}/cwd`).startsWith(folder);
    } catch {
      return false;
    }
  });

describe.each(AGENTS)('$name', (agent) => {
  const { name, shell, login } = agent;

  async function setUp(files, replies, { byLogin = false } = {}) {
    const model = await serveModel(replies);
    const env = {
      [agent.url]: name === 'codex' ? await withNamespaces(model.url) : model.url,
      ...(!byLogin && { [agent.key]: KEY }),
    };
    const project = withPeers({ '.heddle/config.yaml': `model: acp/${name}\n`, ...files }, env);
    const home = { ...agent.home, ...(byLogin && login) };
    for (const [file, content] of Object.entries(home)) {
      project.write(`../home/${file}`, typeof content === 'string' ? content : JSON.stringify(content));
    }
    return { project, requests: model.requests };
  }

  test('edits a file, gives a verdict and a typed value, and is continued by a reader that cannot write', async () => {
    const w = `
outputs: {score: edit.score, look: look}
steps:
  - {name: edit, agent: dev, returns: {type: object, properties: {score: {type: integer}}}, conditions: [{on_result: approved, next: look}]}
  - {name: look, agent: review, continue: edit, prompt: Look again.}`;
    const { project, requests } = await setUp({ w }, [
      shell('echo first-edit > a.txt'),
      ['finalize', { result: 'approved', value: { score: 9 } }],
      'I wrote it.',
      shell('echo second > b.txt'),
      ['finalize', {}],
      'I could not write.',
    ]);
    const ran = await project.heddle('run', 'w', 'Write a.txt');
    expect(ran.error).toBeUndefined();
    expect(ran).toMatchObject({ status: 'succeeded', outputs: { score: 9, look: 'I could not write.' } });
    expect([project.read('a.txt'), project.git('status', '--porcelain')]).toEqual(['first-edit\n', '?? a.txt\n']);
    expect(requests.at(-1).text).toMatch(/echo first-edit.*Look again.*read-only file system/i);
    expect(requests[0].names.join(' ')).not.toMatch(/web_?(search|fetch)/i);
    const steps = await Promise.all(['edit#1', 'look#1'].map((at) => project.heddle('show', ran.run, '--step', at)));
    expect(steps[0]).toMatchObject({ warnings: [], calls: [{ ok: true }] });
    expect(ran.usage).toMatchObject({ input_tokens: 6000, output_tokens: 60 });
    if (name === 'claude') expect(steps[1].usage.usd).toBeCloseTo(steps[0].usage.usd, 6);
    expect(ran.usage.usd > 0).toBe(name === 'claude');
  });

  test('waits at a gate inside a workflow that it called, with no process, and goes on', async () => {
    const files = {
      w: 'outputs: [work]\nsteps: [{name: work, agent: dev, workflows: [ship]}]',
      ship: 'outputs: [go]\nsteps: [{name: go, human_gate: {before: true}, script: {command: echo, args: [on-its-way]}}]',
    };
    const { project, requests } = await setUp(files, [
      shell('echo before-gate'),
      ['wf_ship', {}],
      ['finalize', {}],
      'Shipped.',
    ]);
    const held = await project.heddle('run', 'w');
    expect(held).toMatchObject({ exit: 3, holds: [{ address: 'work#1/wf_ship#1/go#1' }] });
    expect(processesIn(project.top)).toEqual([]);
    const done = await project.heddle('approve', held.run);
    expect(done).toMatchObject({ exit: 0, outputs: { work: 'Shipped.' } });
    expect(requests[2].text).toMatch(/before-gate.*on-its-way/);
  });

  test('is steered while it works, and a cancel leaves no process', async () => {
    const { project, requests } = await setUp({ w: 'steps: [{name: work, agent: dev}]' }, [
      () => new Promise(() => {}),
      shell('touch started; sleep 600'),
      () => new Promise(() => {}),
    ]);
    const engine = project.start('heddle', 'run', 'w', 'The first words.', '--json');
    const closed = once(engine, 'close');
    await until(() => requests.length === 1);
    const [{ run }] = await project.heddle('runs');
    await project.heddle('steer', run, 'Use tabs.');
    await until(() => project.exists('./started'));
    expect(requests[1].text).toMatch(/The first words.*Use tabs/);
    await project.heddle('cancel', run);
    expect(await closed).toEqual([1, null]);
    expect(processesIn(project.top)).toEqual([]);
  });

  test('fails its step when its provider refuses a call', async () => {
    const refusal = { status: 400, error: { type: 'invalid_request_error', message: 'The mock says no.' } };
    const { project } = await setUp({ w: 'steps: [{name: work, agent: dev}]' }, Array(20).fill(refusal));
    const { error } = await project.heddle('run', 'w');
    expect(error).toMatchObject({ code: 'RUN-010', message: expect.stringMatching(`acp/${name}.*The mock says no`) });
  });

  test("starts with only a login file, may rewrite that, and sees no other agent's", async () => {
    const kept = name === 'gemini' ? '.gemini/oauth_creds.json' : Object.keys(login)[0];
    const { project, requests } = await setUp(
      { w: 'steps: [{name: work, agent: review}]' },
      [
        shell(`cd; echo >> ${kept}; cat .claude/notes .codex/notes .gemini/notes .ssh/notes`),
        ['finalize', {}],
        'Done.',
      ],
      { byLogin: true },
    );
    if (name === 'gemini') project.write(`../home/${kept}`, '{}');
    for (const folder of ['.claude', '.codex', '.gemini', '.ssh'])
      project.write(`../home/${folder}/notes`, 'private-words');
    const ran = await project.heddle('run', 'w');
    expect(ran.error).toBeUndefined();
    expect(project.read(`../home/${kept}`)).toMatch(/\}\n$/);
    expect(requests.at(-1).text).not.toContain('private-words');
  });
});
