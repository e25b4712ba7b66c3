import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { narrow, USER_AUTHORITY } from '../program/authority.ts';
import { DEFAULT_LIMITS } from '../program/settings.ts';
import { done, failure, read, reply, rig } from './agent.fixture.ts';

const offered = (request) => request.tools.map(({ name }) => name);
const consult = (agent = 'review') => ['call_agent', { agent, task: 'question-text' }];
const isConsult = ({ system }) => system.includes('review-prompt');

test('a model is offered what can work, under names that providers take', async () => {
  const closed = rig([reply('', ['mcp__docs__find', {}], ['fetch', {}]), done()], {
    shell: false,
    step: { workflows: { 'wf_lint@fast': 'lint' } },
  });
  await closed.run();
  expect(offered(closed.requests[0]).join(' ')).toBe(
    'read_file write_file mcp__docs__find wf_lint__fast call_agent finalize',
  );
  expect(closed.requests[0].tools[3].input).toEqual({ required: ['path'] });
  expect(closed.performed).toEqual(['mcp:docs/find', 'fetch']);

  const open = rig([done()], { authority: narrow(USER_AUTHORITY, { allow: { net: ['docs.test'] } }) });
  await open.run();
  expect(offered(open.requests[0])).toEqual(expect.arrayContaining(['shell', 'fetch']));
});

test('long names, and names that come out alike, stay apart', async () => {
  const names = ['wf_a.b', 'wf_a__b', 'wf_a@b', `wf_${'x'.repeat(70)}1`, `wf_${'x'.repeat(70)}2`];
  const step = { tools: [], workflows: Object.fromEntries(names.map((name) => [name, 'lint'])) };
  const agent = rig((request) => reply('', ...offered(request).map((name) => [name, {}])), { step });
  await agent.run();
  for (const name of offered(agent.requests[0])) expect(name).toMatch(/^[\w-]{1,64}$/);
  expect(agent.performed).toEqual(names);
});

test('a call outside the sets, or one that is not JSON, is refused, recorded and told to the model', async () => {
  const said = reply('', ['write_file', {}], ['constructor', {}], ['wf_lint', {}], ['shell', {}], ['shell', {}]);
  said.parts[3].unparsed = '{"comm';
  const agent = rig([said, done()], { step: { tools: ['shell'], writes: false } });
  await agent.run();
  expect(agent.calls().map(({ code }) => code)).toEqual(['SEC-004', 'SEC-004', 'SEC-004', 'RUN-002', undefined]);
  expect(agent.requests[1].messages.at(-1).results.map(({ isError }) => isError)).toEqual([
    true,
    true,
    true,
    true,
    false,
  ]);
  expect(agent.performed).toEqual(['shell (read-only)']);
});

test('reads and workflows run together, writes alone, and all before the finalize beside them', async () => {
  let running = 0;
  const together = [];
  async function tool() {
    together.push(++running);
    await setImmediate();
    running--;
  }
  const names = ['finalize', 'read_file', 'read_file', 'write_file', 'shell', 'read_file', 'wf_lint', 'wf_lint'];
  await rig([reply('', ...names.map((name) => [name, {}]))], { tool, step: { workflows: { wf_lint: 'lint' } } }).run();
  expect([together, running]).toEqual([[1, 2, 1, 1, 1, 1, 2], 0]);
});

test('a long result is clipped for the model alone', async () => {
  const agent = rig([read('a'), done()], { tool: () => `head${'x'.repeat(200_000)}tail` });
  await agent.run();
  expect(agent.sent(1)).toMatch(/headx+\\n\[… \d+ characters left out …\]\\nx+tail/);
  expect(agent.calls()[0].output).toHaveLength(200_008);
});

test('invoke_skill loads only a discovered skill', async () => {
  const skills = { inject: [], discover: [{ name: 'tables', description: '', body: 'tables-body' }] };
  const said = reply('', ['invoke_skill', { name: 'tables' }], ['invoke_skill', { name: 'other' }]);
  const agent = rig([said, done()], { turn: { skills } });
  await agent.run();
  expect(agent.calls()).toMatchObject([{ ok: true, output: 'tables-body' }, { code: 'SEC-004' }]);
});

test('a turn consults three times at most, on one ledger, and a replay asks nobody again', async () => {
  const said = [
    reply('', consult('dev'), consult(), consult(), consult(), consult()),
    reply('Done.', ['finalize', {}]),
  ];
  const agent = rig((request) => (isConsult(request) ? reply('advice-text') : said.shift()));
  await agent.run();
  expect((await agent.run()).report).toBe('Done.');
  expect(agent.calls().map(({ code, output }) => code ?? output)).toEqual([
    'SEC-004',
    ...Array(3).fill('advice-text'),
    'SEC-004',
  ]);
  expect(agent.sent(1)).toMatch(/task-text.*question-text/);
  expect(agent.usage).toMatchObject({ input_tokens: 5000, agent_turns: 1 });
});

test("a consulted role only reads, with no more than its caller's tools, and its failure is the call's", async () => {
  const tries = reply('', ['write_file', {}], consult('dev'), ['shell', {}]);
  const agent = rig([reply('', consult()), tries, failure('fatal'), done()], {
    step: { tools: ['write_file', 'shell', 'mcp:docs/find', 'call_agent'] },
  });
  await agent.run();
  expect([offered(agent.requests[1]), agent.performed]).toEqual([['shell'], ['shell (read-only)']]);
  expect(agent.calls().map(({ code }) => code)).toEqual(['SEC-004', 'SEC-004', undefined, 'RUN-010']);
});

test.each([
  ['replies', read('a'), [2, 2], [4, 4]],
  ['tool calls', reply('', ...Array(5).fill(['read_file', {}])), [1, 2], [1, 4]],
])('too many %s hold the step, and a resume grants as many again', async (_, said, first, second) => {
  const agent = rig([said], { settings: { limits: { ...DEFAULT_LIMITS, max_calls_per_turn: 2 } } });
  for (const counts of [first, second]) {
    await expect(agent.run()).rejects.toThrow('held:max_calls');
    expect([agent.requests.length, agent.performed.length]).toEqual(counts);
    agent.release();
  }
});
