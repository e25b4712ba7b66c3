import { describe, expect, test } from 'vitest';
import { done, failure, read, reply, rig } from '../agent.fixture.ts';

const models = (agent) => agent.requests.map(({ model }) => model[0]).join('');
const both = { step: { model: ['a/small', 'b/large'] } };

test('a replay repeats nothing, and only new replies are recorded', async () => {
  const thinking = { type: 'reasoning', text: 'Hm.', metadata: { a: { signature: 'signed' } } };
  const agent = rig([failure('retryable'), { ...read('a'), parts: [thinking, ...read('a').parts] }, done()]);
  expect(await agent.run()).toEqual(await agent.run());
  expect([agent.requests.length, agent.performed.length]).toEqual([3, 1]);
  expect(agent.requests[2].messages[1].parts[0]).toEqual(thinking);
  expect(JSON.stringify([...agent.journal]).match(/signed|read_file-output|task-text/g)).toHaveLength(3);
  expect(agent.usage).toMatchObject({ usd: 0.0024, agent_turns: 1 });
});

test('the model is chosen by the flag, the step, the tier, the role, the config and what was found', async () => {
  const dev = {
    model: ['role'],
    temperature: 0.1,
    complexity_overrides: { high: { model: ['tier'], reasoning: 'high' } },
  };
  const [turn, step] = [{ tier: 'high' }, { model: ['step'] }];
  const cases = {
    flag: { dev, turn, step, start: { model: 'flag' } },
    step: { dev, turn, step },
    tier: { dev, turn },
    role: { dev },
    'a/small': { start: { foundModel: 'found' } },
    found: { start: { foundModel: 'found' }, settings: { model: undefined } },
  };
  for (const [model, options] of Object.entries(cases)) {
    const agent = rig([done()], options);
    await agent.run();
    expect(agent.requests[0]).toMatchObject({ model, temperature: options.dev && 0.1, reasoning: options.turn?.tier });
  }
});

test("a person's words come before the next call, once", async () => {
  const agent = rig([read('a'), read('b'), done()], {
    tool: (_, { path }) => {
      if (path === 'a') agent.words.push('steer-text');
    },
  });
  await agent.run();
  expect([0, 1, 2].map((ordinal) => agent.sent(ordinal).split('steer-text').length - 1)).toEqual([0, 1, 1]);
});

describe('failures', () => {
  test('retries are bounded and free, and a fatal error has none', async () => {
    const [busy, broken] = [rig([failure('retryable')]), rig([failure('fatal', { message: 'bad s3cret' })], both)];
    await expect(busy.run()).rejects.toMatchObject({ code: 'RUN-010' });
    await expect(broken.run()).rejects.toMatchObject({ code: 'RUN-010', message: 'a/small failed: bad ***' });
    expect([models(busy), models(broken), busy.usage.usd]).toEqual(['aaaaaa', 'a', 0]);
  });

  test('the next model takes over for the rest of the turn, with a warning', async () => {
    const agent = rig([...Array(4).fill(failure('retryable')), read('a'), done()], both);
    await agent.run();
    expect([models(agent), ...agent.warnings]).toEqual(['aaaabb', expect.stringMatching(/b\/large.*a\/small/)]);
  });

  test('a quota holds, and a resume goes on from the first model', async () => {
    const agent = rig([read('a'), failure('quota'), failure('retryable', { retryAfterMs: 3_600_000 }), done()], both);
    await expect(agent.run()).rejects.toThrow('held:quota');
    agent.release('feedback-text');
    await agent.run();
    expect([models(agent), agent.performed.length]).toEqual(['aaba', 1]);
    expect(agent.sent(-1)).toMatch(/read_file-output.*feedback-text/);
  });

  test('the wait that a provider asks for ends at an abort', async () => {
    const agent = rig(() => {
      setImmediate(() => agent.abort.abort(new Error('cancelled')));
      return failure('retryable', { retryAfterMs: 200_000 });
    });
    await expect(agent.run()).rejects.toThrow('cancelled');
    expect(agent.requests).toHaveLength(1);
  });
});

describe('budgets', () => {
  test('with room to spare, the reservation bounds any tokenizer and the dearest rate', async () => {
    const price = () => ({ input: 1, output: 2, cache_write: 3 });
    const agent = rig([done()], { model: { price }, turn: { task: '漢'.repeat(5000) } });
    await agent.run();
    const [{ usd, input_tokens, output_tokens }] = agent.reservations;
    expect(input_tokens).toBeGreaterThan(15_000);
    expect(output_tokens).toBe(agent.requests[0].maxOutputTokens);
    expect(usd).toBeCloseTo((3 * input_tokens + 2 * output_tokens) / 1e6, 9);
  });

  test.each([
    [{ tokens: 3000 }, 2],
    [{ usd: 0.01 }, 8],
  ])('%j runs what fits, with a lowered cap', async (budget, calls) => {
    const agent = rig([read('a')], { budget, dev: { prompt: 'word '.repeat(900) } });
    await expect(agent.run()).rejects.toThrow('held:budget');
    expect(agent.requests).toHaveLength(calls);
    expect(agent.requests.at(-1).maxOutputTokens).toBeLessThan(1000);
  });

  test('a reply that the budget cut short is asked for again once there is more', async () => {
    const agent = rig([{ ...reply('Half a sen'), finish: 'length' }, done()], { budget: { tokens: 3000 } });
    await expect(agent.run()).rejects.toThrow('held:budget');
    agent.budget.tokens = Infinity;
    expect(await agent.run()).toMatchObject({ status: 'advance', report: 'Done.' });
  });

  test('a call of unknown cost is never free, and a model without a price counts tokens', async () => {
    const script = [failure('retryable', { usage: 'unknown' }), { ...done(), usage: undefined }];
    const [priced, unpriced] = [rig(script), rig(script, { model: { price: () => undefined } })];
    await priced.run();
    await unpriced.run();
    expect(priced.usage.usd).toBeGreaterThan(0);
    expect(unpriced.usage.unpriced_tokens).toBe(priced.usage.input_tokens + priced.usage.output_tokens);
    expect(unpriced.reservations[0]).not.toHaveProperty('usd');
  });
});

describe('the context window', () => {
  const tool = (_, { path }) => `<${path}>${'x'.repeat(9000)}`;
  const reads = (ordinal) => (ordinal > 12 ? done() : read(`file${ordinal}`));

  test('a known window is kept by dropping the oldest results', async () => {
    const agent = rig((_, ordinal) => reads(ordinal), { tool, model: { contextWindow: 16_000 } });
    await agent.run();
    expect(Math.max(...agent.requests.map((_, index) => agent.sent(index).length))).toBeLessThan(16_000 * 4);
    expect(agent.sent(-1)).toMatch(/task-text.*dropped.*<file11>x{9000}.*<file12>x{9000}/);
    expect(agent.sent(-1)).not.toContain('<file1>');
  });

  test.each([30_000, 6000])('a refusal past %i characters makes room, and a replay agrees', async (limit) => {
    let replies = 0;
    const agent = rig(
      ({ messages }) => (JSON.stringify(messages).length > limit ? failure('overflow') : reads(++replies)),
      { tool },
    );
    await agent.run();
    expect((await agent.run()).status).toBe('advance');
    expect([replies, agent.performed.length]).toEqual([13, 12]);
    expect(agent.sent(-1)).toMatch(/task-text.*<file12>/);
  });

  test('old replies go last, each with its results', async () => {
    const write = reply('', ['write_file', { content: 'x'.repeat(9000) }]);
    const agent = rig([write, write, write, failure('overflow'), done()]);
    await agent.run();
    expect(agent.requests[4].messages.map(({ role }) => role)).toEqual(['user', 'user', 'assistant', 'tool']);
  });

  test('a context that cannot shrink fails the step', async () => {
    await expect(rig([failure('overflow')]).run()).rejects.toThrow(/context window/);
  });
});

test('a verdict beside a failed call goes back to the model, once', async () => {
  const hasty = (result) => reply('', ['no_such_tool', {}], ['finalize', { result }]);
  const agent = rig([hasty('approved'), hasty('rejected')]);
  expect(await agent.run()).toMatchObject({ result: 'rejected' });
  expect(agent.requests).toHaveLength(2);
  expect(agent.sent(1)).toMatch(/SEC-004.*Not accepted/s);
});
