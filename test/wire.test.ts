import { once } from 'node:events';
import { LLMock } from '@copilotkit/aimock';
import { expect, onTestFinished, test } from 'vitest';
import { hasSandbox, scratch, until } from './scratch.ts';

const WINDOW_TOKENS = 20_000;
const CHARACTERS_PER_TOKEN = 4;
const NOTES = [1, 2, 3, 4, 5, 6].map((n) => `notes/${n}.txt`);

const FILES = {
  'sum.js': 'exports.sum = (a, b) => a - b;\n',
  'check.js': "require('assert').equal(require('./sum.js').sum(2, 3), 5);\nconsole.log('sum', 'is', 'right');\n",
  ...Object.fromEntries(NOTES.map((name) => [name, `A line that stands in ${name}, and helps nobody.\n`.repeat(400)])),
};

const call = (name, args, content = '') => ({ content, toolCalls: [{ name, arguments: JSON.stringify(args) }] });
const report = (text, args = {}) => call('finalize', args, text);

/** The replies of the whole run, in order. `hang` is a call that never returns. */
const SCRIPT = [
  report('Which operator does sum use?'),
  call('read_file', { path: 'sum.js' }),
  report('It subtracts.'),
  report('Make sum add.', { result: 'approved' }),
  ...NOTES.map((path) => call('read_file', { path })),
  call('edit_file', { path: 'sum.js', old_string: 'a - b', new_string: 'a + b' }),
  'hang',
  ...(hasSandbox ? [call('shell', { command: 'node check.js' })] : []),
  report('It adds now.'),
  report('Approved.', { result: 'approved' }),
];

/** A model that follows the script, and refuses a request that its context window cannot hold. */
async function serveModel() {
  const seen = { requests: [], overflows: 0 };
  const mock = new LLMock({ host: '127.0.0.1', port: 0, logLevel: 'silent' });
  const response = ({ messages, tools }) => {
    const input_tokens = Math.ceil(JSON.stringify([messages, tools]).length / CHARACTERS_PER_TOKEN);
    if (input_tokens > WINDOW_TOKENS) {
      seen.overflows++;
      return {
        status: 400,
        error: { type: 'invalid_request_error', message: `prompt is too long: ${input_tokens} tokens` },
      };
    }
    const reply = SCRIPT[seen.requests.push(JSON.stringify(messages)) - 1];
    return reply === 'hang' ? new Promise(() => {}) : { ...reply, usage: { input_tokens, output_tokens: 50 } };
  };
  mock.addFixture({ match: { predicate: () => true }, response });
  await mock.start();
  onTestFinished(() => mock.stop());
  return { url: mock.url, seen };
}

test.each([
  { type: 'anthropic', model: 'claude-sonnet-4-5', window: 'found by overflowing it' },
  { type: 'openai', model: 'gpt-5', window: 'configured' },
  { type: 'google', model: 'gemini-2.5-pro', window: 'found by overflowing it' },
])(
  'default, on $type with a window that is $window, is killed, resumes and leaves the fix',
  async ({ type, model, window }) => {
    const { url, seen } = await serveModel();
    const provider = {
      type,
      base_url: url,
      api_key_env: 'MOCK_KEY',
      ...(window === 'configured' && { context_window: WINDOW_TOKENS }),
    };
    const config = JSON.stringify({ model: `mock/${model}`, providers: { mock: provider } });
    const project = scratch({ ...FILES, '.heddle/config.yaml': config }, { MOCK_KEY: 'made-up-key' });

    const planned = await project.heddle('run', 'default', 'sum(2, 3) is not 5');
    expect(planned).toMatchObject({ exit: 3, holds: [{ reason: 'human_gate:plan' }] });
    const { run } = planned;

    const engine = project.start('heddle', 'approve', run, '--json');
    const beforeKill = SCRIPT.indexOf('hang') + 1;
    await until(() => seen.requests.length === beforeKill || engine.exitCode !== null);
    engine.kill('SIGKILL');
    expect(await once(engine, 'close')).toEqual([null, 'SIGKILL']);
    expect((await project.heddle('show', run)).status).toBe('interrupted');

    const lost = seen.requests.at(-1);
    expect(seen.overflows > 0).toBe(window !== 'configured');
    expect(lost).toMatch(/sum\(2, 3\) is not 5.*Make sum add.*dropped to fit the context window.*stands in notes\/6/);
    expect(lost).not.toContain('stands in notes/1');

    const resumed = await project.heddle('resume', run);
    expect(resumed).toMatchObject({ exit: 0, status: 'succeeded', outputs: { implement: 'It adds now.' } });
    // Only the call that was in flight is made again, and just as it was.
    expect(seen.requests).toHaveLength(SCRIPT.length);
    expect(seen.requests[beforeKill]).toBe(lost);
    expect(resumed.usage.usd).toBeGreaterThan(planned.usage.usd);

    const { calls } = await project.heddle('show', run, '--step', 'implement#1');
    expect(calls.filter(({ tool }) => tool === 'edit_file')).toMatchObject([{ ok: true }]);
    if (hasSandbox) expect(seen.requests.at(-2)).toContain('sum is right');
    expect(project.git('status', '--porcelain')).toBe(' M sum.js\n');
    expect((await project.exec('node', 'check.js')).exit).toBe(0);
  },
);
