import { expect, test } from 'vitest';
import { field, scripted } from '../agent.fixture.ts';
import { answerFor } from './answer-key.ts';

test('the best key wins', () => {
  const keys = ['top#1/each#2[3]', 'top#1/each#2', 'top.each', 'each', '*'];
  for (const [index, best] of keys.entries()) {
    const answers = Object.fromEntries(
      keys
        .slice(index)
        .map((key) => [key, [{ text: key }]])
        .reverse(),
    );
    expect(answerFor(answers, 'top#1/each#2[3]').text).toBe(best);
  }
  expect(answerFor({ 'each.scan': [{}] }, 'top#1/each#1[0]/scan#1')).toBeDefined();
  expect(answerFor({ 'other.constructor': [{}] }, 'top#1/constructor#1')).toBeUndefined();
});

test('a list goes by the visit and not the item, and its last entry repeats', () => {
  const answers = { a: [{ text: '1' }, { text: '2' }] };
  expect(['a#1', 'a#2', 'a#12', 'a#1[5]'].map((address) => answerFor(answers, address).text)).toEqual([
    '1',
    '2',
    '2',
    '1',
  ]);
});

test('a turn with no calls records its context and one spend', async () => {
  const said = { result: 'approved', complexity: 'low', pin: true, value: 9 };
  const agent = scripted({ work: [{ text: 'Hi.', usd: 0.25, ...said }] }, { step: { returns: { type: 'integer' } } });
  expect(await agent.run()).toEqual({ report: 'Hi.', status: 'advance', ...said });
  expect([...agent.journal.values()].map(({ kind }) => kind)).toEqual(['context', 'model']);
  expect(agent.reservations).toEqual([{ usd: 0.25, agent_turns: 1 }]);
});

test('calls wait for the budget, and a replay neither repeats nor charges them', async () => {
  const calls = [{ tool: 'write_file' }, { tool: 'call_agent', args: { agent: 'review', task: 'Well?' } }];
  const agent = scripted({ work: [{ usd: 0.5, calls }], review: [{ text: 'Fine.' }] }, { budget: { usd: 0.25 } });
  await expect(agent.run()).rejects.toThrow('held:budget');
  expect(agent.performed).toEqual([]);
  agent.budget.usd = 5;
  await agent.run();
  await agent.run();
  expect([agent.performed, agent.calls()[1].output]).toEqual([['write_file'], 'Fine.']);
  expect(agent.usage).toMatchObject({ usd: 0.5, agent_turns: 1 });
});

test('an answer is checked as a model would be', async () => {
  const bad = scripted({ work: [{ value: 'nine' }] }, { step: { returns: { type: 'integer' } } });
  await expect(bad.run()).rejects.toMatchObject({ code: 'RUN-002' });
  const short = scripted(
    { work: [{ result: 'maybe', fields: { a: 'A.' } }] },
    { step: { output: [field('a'), field('b')] } },
  );
  expect(await short.run()).toEqual({ status: 'advance', report: '## A\n\nA.', fields: { a: 'A.' } });
  expect(short.warnings.size).toBe(2);
});

test('an error, or no answer, is a model error', async () => {
  const error = (text) => ({ code: 'RUN-010', message: expect.stringContaining(text) });
  await expect(scripted({ '*': [{ error: 'overloaded' }] }).run()).rejects.toMatchObject(error('overloaded'));
  await expect(scripted({ other: [{}] }).run()).rejects.toMatchObject(error('"work"'));
});

test("a delay ends at an abort, with the signal's reason", async () => {
  const agent = scripted({ work: [{ delay_ms: 1e12 }] });
  setImmediate(() => agent.abort.abort(new Error('cancelled')));
  await expect(agent.run()).rejects.toThrow('cancelled');
});

test("an item that is visited again keeps its keys, and takes the list's next entry", () => {
  for (const key of ['each#1[0]#2', 'each#1[0]', 'each#1', 'each']) {
    expect(answerFor({ [key]: [{ text: '1' }, { text: '2' }] }, 'each#1[0]#2').text).toBe('2');
  }
  expect(answerFor({ 'each.scan': [{ text: '1' }, { text: '2' }] }, 'each#1[0]#2/scan#1').text).toBe('1');
});
