import { describe, expect, test } from 'vitest';
import { KEY, wire } from './wire.fixture.ts';

const usage = { prompt_tokens: 1000, completion_tokens: 100 };
const says = (content, more = {}) => ({ response: { content, usage, ...more } });
const fails = (status, message, more = {}) => ({ response: { status, error: { message }, ...more } });
const toolCalls = [{ id: 'call_1', name: 'read_file', arguments: '{"path":"é.txt"}' }];

/** How each protocol says that 800 of the 1,000 input tokens came from its cache, and what the call then costs. */
const PROTOCOLS = [
  [
    'anthropic/claude-sonnet-4-5',
    '"input_tokens":1000',
    '"input_tokens":100,"cache_creation_input_tokens":100,"cache_read_input_tokens":800',
    2415,
  ],
  ['openai/gpt-5', '"input_tokens":1000', '$&,"input_tokens_details":{"cached_tokens":800}', 1350],
  ['google/gemini-2.5-pro', '"promptTokenCount":1000', '$&,"cachedContentTokenCount":800', 1350],
  [
    'openrouter/anthropic/claude-sonnet-4.5',
    '"prompt_tokens":1000',
    '$&,"prompt_tokens_details":{"cached_tokens":800,"cache_write_tokens":100}',
    2415,
  ],
];

describe.each(PROTOCOLS)('%s', (name, plainUsage, cachedUsage, microUsd) => {
  test('streams text, calls a tool and takes its result', async () => {
    const { call, sent, streamed } = await wire(name, [
      { ...says('Let me look.', { toolCalls }), chunkSize: 4 },
      says('Done.'),
    ]);
    const { parts, finish } = await call();
    expect(finish).toBe('stop');
    expect(parts.slice(-2)).toMatchObject([
      { text: 'Let me look.' },
      { type: 'call', name: 'read_file', args: { path: 'é.txt' } },
    ]);
    expect(streamed).toEqual(['Let ', 'me l', 'ook.']);
    const results = [{ id: parts.at(-1).id, name: 'read_file', text: 'file-text', isError: false }];
    const messages = [
      { role: 'user', text: 'Hello.' },
      { role: 'assistant', model: name, parts },
      { role: 'tool', results },
    ];
    expect((await call({ messages })).parts.at(-1).text).toBe('Done.');
    expect(JSON.stringify(sent[1].body)).toMatch(/Let me look.*é\.txt.*file-text/);
    expect(JSON.stringify(sent[0].headers)).toContain(KEY);
  });

  test('a 429 is free, is not retried here, and says how long to wait', async () => {
    const { call, sent } = await wire(name, [fails(429, 'Slow down.', { retryAfter: 7 })]);
    expect(await call()).toEqual({
      kind: 'failure',
      cause: 'retryable',
      message: 'HTTP 429: Slow down.',
      retryAfterMs: 7000,
    });
    expect(sent).toHaveLength(1);
  });

  test('a stream that is cut half-way is no reply', async () => {
    const { call, streamed } = await wire(name, [
      { ...says('word '.repeat(40)), chunkSize: 5, latency: 2, truncateAfterChunks: 12 },
    ]);
    expect(await call()).toMatchObject({ kind: 'failure', cause: 'retryable', usage: 'unknown' });
    expect(streamed.length).toBeGreaterThan(0);
  });

  test('nor is one that ends cleanly before its last event', async () => {
    const edit = (body) => `${body.split('\n\n').slice(0, 12).join('\n\n')}\n\n`;
    const { call } = await wire(name, [{ ...says('word '.repeat(40)), chunkSize: 5 }], { edit });
    expect(await call()).toMatchObject({ kind: 'failure', cause: 'retryable', usage: 'unknown' });
  });

  test('cached tokens are counted and priced once', async () => {
    const { call } = await wire(name, [says('Hi.')], { edit: (body) => body.replaceAll(plainUsage, cachedUsage) });
    const usd = expect.closeTo(microUsd / 1e6, 9);
    expect((await call()).usage).toEqual({ input_tokens: 1000, cached_tokens: 800, output_tokens: 100, usd });
  });

  test('a reply that reaches the cap is truncated', async () => {
    const edit = (body) =>
      body.replace('"status":"incomplete"', '$&,"incomplete_details":{"reason":"max_output_tokens"}');
    const { call } = await wire(name, [says('Half a sen', { finishReason: 'length' })], { edit });
    const { finish, parts } = await call();
    expect([finish, parts.at(-1).text]).toEqual(['length', 'Half a sen']);
  });

  test("an abort throws the signal's reason", async () => {
    const { call } = await wire(name, [
      { ...says('word '.repeat(40)), chunkSize: 5, latency: 2, truncateAfterChunks: 30 },
    ]);
    const abort = new AbortController();
    const onText = () => abort.abort(new Error('cancelled'));
    await expect(call({ signal: abort.signal, onText })).rejects.toThrow('cancelled');
  });
});

test.each([
  ['quota', 429, 'You exceeded your current quota, please check your plan and billing details.'],
  ['quota', 400, 'Your credit balance is too low to access the Anthropic API.'],
  ['quota', 402, 'Payment required.'],
  ['retryable', 429, 'You exceeded your current quota: GenerateRequestsPerMinutePerProjectPerModel'],
  ['quota', 429, 'Rate limit exceeded: free-models-per-day.'],
  ['quota', 429, 'Rate limit reached on requests per day (RPD).'],
  ['retryable', 529, 'Overloaded'],
  ['overflow', 400, 'prompt is too long: 210000 tokens > 200000 maximum'],
  ['overflow', 400, "This model's maximum context length is 8192 tokens."],
  ['overflow', 400, 'The input token count (9) exceeds the maximum number of tokens allowed (8).'],
  ['fatal', 400, 'Unknown parameter.'],
])('%s: %i %s', async (cause, status, message) => {
  const { call } = await wire('local/small', [fails(status, message)]);
  expect(await call()).toMatchObject({ cause });
});

test('a wrong key is named by its variable, and never shown', async () => {
  const { call } = await wire('openai/gpt-5', [fails(401, `Wrong key ${KEY}.`)]);
  expect(await call()).toMatchObject({ cause: 'fatal', message: 'HTTP 401: Wrong key ***. Check KEY.' });
});

test('a model with no price costs unpriced tokens, and not zero', async () => {
  const { call, model } = await wire('anthropic/claude-unheard-of', [says('Hi.')]);
  expect(model.price(0)).toBeUndefined();
  expect((await call()).usage).toEqual({
    input_tokens: 1000,
    output_tokens: 100,
    cached_tokens: 0,
    unpriced_tokens: 1100,
  });
});

test("the config's price wins, and a long input has its own rate", async () => {
  const prices = { 'openai/gpt-5': { input: 1, output: 2 } };
  expect((await (await wire('openai/gpt-5', [says('Hi.')], { prices })).call()).usage.usd).toBeCloseTo(0.0012, 9);
  const { model } = await wire('google/gemini-2.5-pro', []);
  expect([1000, 300_000].map((tokens) => model.price(tokens).input)).toEqual([1.25, 2.5]);
});

test('arguments that are not JSON are kept as written', async () => {
  const { call } = await wire('local/small', [says('', { toolCalls })], {
    edit: (body) => body.replace('{\\"path', '{path'),
  });
  expect((await call()).parts).toMatchObject([{ args: {}, unparsed: '{path":"é.txt"}' }]);
});

test.each(['anthropic/claude-sonnet-4-5', 'openrouter/anthropic/claude-sonnet-4.5'])(
  '%s marks the system prompt and the last message for the cache',
  async (name) => {
    const { call, sent } = await wire(name, [says('Hi.')]);
    await call({ messages: ['first', 'last'].map((text) => ({ role: 'user', text })) });
    const marked = JSON.stringify(sent[0].body).matchAll(/"text":"([^"]*)","cache_control":\{"type":"ephemeral"/g);
    expect([...marked].map(([, text]) => text)).toEqual(['Be brief.', 'last']);
  },
);

test.each([
  ['anthropic/claude-sonnet-4-5', { max_tokens: 8000, thinking: { type: 'enabled', budget_tokens: 4000 } }],
  [
    'anthropic/claude-opus-4-7',
    { max_tokens: 8000, thinking: { type: 'adaptive' }, output_config: { effort: 'high' } },
  ],
  [
    'openai/gpt-5',
    { max_output_tokens: 8000, reasoning: { effort: 'high' }, store: false, tools: [{ strict: false }] },
  ],
  ['google/gemini-2.5-pro', { generationConfig: { maxOutputTokens: 8000, thinkingConfig: { thinkingBudget: 4000 } } }],
  ['ollama/qwen3', { max_tokens: 8000, reasoning_effort: 'high' }],
])('%s reasons within the output cap', async (name, body) => {
  const { call, sent } = await wire(name, [says('Hi.')]);
  await call({ reasoning: 'high' });
  expect(sent[0].body).toMatchObject(body);
});

test.each([
  ['gemini-2.0-flash', undefined],
  ['gemini-3-pro-preview', { thinkingLevel: 'high' }],
  ['gemini-3-flash-preview', { thinkingLevel: 'medium' }],
])('%s is asked only for thinking that it has', async (id, thinking) => {
  const { call, sent } = await wire(`google/${id}`, [says('Hi.')]);
  await call({ reasoning: 'medium' });
  expect(sent[0].body.generationConfig.thinkingConfig).toEqual(thinking);
});

test('reasoning goes back with its signature, and only to the model that wrote it', async () => {
  const name = 'anthropic/claude-sonnet-4-5';
  const { call, sent } = await wire(name, [
    says('Hi.', { reasoning: 'Hmm.', reasoningSignature: 'signed' }),
    says('A.'),
    says('B.'),
  ]);
  const { parts } = await call({ reasoning: 'low' });
  const user = { role: 'user', text: 'Go on.' };
  for (const model of [name, 'openai/gpt-5'])
    await call({ messages: [user, { role: 'assistant', model, parts }, user] });
  expect(sent[1].body.messages[1].content[0]).toEqual({ type: 'thinking', thinking: 'Hmm.', signature: 'signed' });
  expect(sent[2].body.messages[1].content).toEqual([{ type: 'text', text: 'Hi.' }]);
});

test.each([
  ['claude-sonnet-5-5', undefined, undefined],
  ['claude-opus-5-5', 'none', { effort: 'low' }],
])('%s is told to drop the thinking that a changed conversation has outdated', async (id, reasoning, config) => {
  const { call, sent } = await wire(`anthropic/${id}`, [says('Hi.')]);
  await call({ reasoning });
  const thinking = { type: 'adaptive', block_binding: { prefix_mismatch_behavior: 'drop_block' } };
  expect([sent[0].body.thinking, sent[0].body.output_config]).toEqual([thinking, config]);
});

test.each([
  ['google/gemini-2.5-pro', 'OTHER', { cause: 'retryable' }],
  ['google/gemini-2.5-pro', 'UNEXPECTED_TOOL_CALL', { cause: 'retryable' }],
  ['local/small', 'abort', { cause: 'retryable' }],
  ['local/small', 'model_length', { finish: 'length' }],
  ['local/small', 'eos_token', { finish: 'stop' }],
])('a reply of %s that ends for the reason %s is whole only if that says so', async (name, reason, expected) => {
  const { call } = await wire(name, [says('Half')], { edit: (body) => body.replace(/"stop"/i, `"${reason}"`) });
  expect(await call()).toMatchObject(expected);
});

test('Flash-Lite is not asked for less thinking than it takes', async () => {
  const { call, sent } = await wire('google/gemini-2.5-flash-lite', [says('Hi.')]);
  await call({ reasoning: 'low', maxOutputTokens: 600 });
  expect(sent[0].body.generationConfig.thinkingConfig).toEqual({ thinkingBudget: 0 });
});
