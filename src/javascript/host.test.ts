import { expect, onTestFinished, test, vi } from 'vitest';
import { SCRIPT, scripting } from './script.fixture.ts';

test('the globals do what scripts expect of them', async () => {
  const { run, project } = scripting();
  const {
    outputs,
    warnings,
    run: id,
  } = await run(
    `\uFEFFexport const meta = { name: 'other', whenToUse: later(), description: 'A ' + \`b\` }\r
    function later() {}\r
    phase('One'); log('é', { n: 1 }); console.log('too')\r
    const order = []
    const piped = await pipeline(['slow', 'quick'],
      (item) => agent(item, { label: item }),
      (report, item, index) => (order.push(item), report + item + index))
    const all = await parallel([() => 1, () => { throw new Error('No.') }, agent('x', { label: 'a/b.ts#1' })])
    return [piped, order, all, args, budget.total, budget.remaining() === Infinity, new Date(0).getTime(), meta.name]`,
    {
      inputs: { n: 1 },
      answers: { slow: { text: 'S', delay_ms: 150 }, 'a/b.ts#1': { text: 'L' }, '*': { text: 'Q' } },
    },
  );
  expect(outputs.result).toEqual([
    ['Sslow0', 'Qquick1'],
    ['quick', 'slow'],
    [1, null, 'L'],
    { n: 1 },
    null,
    true,
    0,
    'other',
  ]);
  expect(warnings).toEqual([`w#1: ${SCRIPT}:8: Item 1 of parallel() is null, as it threw Error: No.`]);
  expect((await project.step(id, 'w#1')).log).toEqual(['# One', 'é {"n":1}', 'too']);
  expect((await project.step(id, 'w#1/slow#1')).phase).toBe('One');
});

test('a script has no way out, no clock and no randomness', async () => {
  const { run } = scripting();
  const { outputs } = await run(`
    const tries = [Date.now, Date, () => new Date(), () => new (new Date(0).constructor)(), Math.random, () => import('fs')]
    const host = agent.constructor('return [typeof process, typeof require, typeof fetch, typeof std, typeof setTimeout]')()
    return [await parallel(tries), [...new Set(host)]]`);
  expect(outputs.result).toEqual([Array(6).fill(null), ['undefined']]);
});

test('a script is in UTC, wherever it runs', async () => {
  vi.stubEnv('TZ', 'Asia/Tokyo');
  onTestFinished(() => vi.unstubAllEnvs());
  const { outputs } = await scripting().run('return [new Date(0).getHours(), +new Date("1970-01-01T00:00")]');
  expect(outputs.result).toEqual([0, 0]);
});

test('a script that turns out heavy goes on in a thread, and repeats nothing', async () => {
  const { run, project, addresses } = scripting();
  const summary = await run(`log('once'); const first = await agent('a')
    const depth = (n) => (n ? depth(n - 1) + 1 : 0)
    return [first, new ArrayBuffer(4e7).byteLength, depth(3000), await agent('b')]`);
  expect(summary.outputs.result).toEqual(['Seen.', 4e7, 3000, 'Seen.']);
  expect(await addresses(summary)).toEqual(['w#1', 'w#1/agent#1', 'w#1/agent#2']);
  expect((await project.step(summary.run, 'w#1')).log).toEqual(['once']);
});

const caught = (body) => `\ntry { ${body} } catch {} finally { return 'survived' }`;

test.each([
  ['a throw', '\n\nnull.x', /w\.js:3: TypeError/],
  ['a wrong call', '\nawait agent("x", { schema: { type: "text" } })', /w\.js:2: .*schema of agent/],
  ['endless recursion', 'const f = () => f() + 1\nf()', /w\.js:1: .*stack overflow/],
  ['a value with no end', 'let v = []; for (let i = 0; i < 300; i++) v = [v]; return v', /nested more than 200/],
  ['a promise that never settles', 'await agent("x"); await new Promise(() => {})', /nothing will settle/],
  ['an endless loop', caught('for (;;) {}'), /script_cpu_seconds/],
  ['an endless chain of promises', caught('for (;;) await null'), /script_cpu_seconds/],
  ['a loop inside QuickJS', caught('Array.prototype.indexOf.call({ length: 2 ** 50 }, 1)'), /script_cpu_seconds/],
  ['a loop that has replaced Error', caught('Error = function () { for (;;); }; for (;;);'), /js:\d: .*script_cpu/],
  ['a memory bomb', caught('const all = []; for (;;) all.push(new ArrayBuffer(1e7))'), /script_memory_mb/],
  ['one huge buffer', caught('new ArrayBuffer(2 ** 31 - 1e6)'), /script_memory_mb/],
  ['too many calls', caught('for (;;) agent("x")'), /w\.js:2: .*script_agent_calls/],
  ['an agent that loops', caught('await agent("x", { label: "again" })'), /script_agent_calls/],
  ['too many items', caught('await pipeline(Array(6).fill(0))'), /w\.js:2: .*script_items/],
  ['the failure of every agent', 'await agent("x", { label: "broken" }); return 1', /Every agent.*overloaded/],
])('%s fails the step, with its cause', async (_, script, cause) => {
  const cpu = cause.source.includes('cpu') ? 0.1 : 30;
  const { run, project } = scripting(
    {},
    `limits: {script_cpu_seconds: ${cpu}, script_agent_calls: 3, script_items: 5}`,
  );
  const answers = { broken: { error: 'overloaded' }, again: { status: 'loop' }, '*': { text: 'Seen.' } };
  const summary = await run(script, { answers });
  expect(summary.error).toMatchObject({ code: 'RUN-008', message: expect.stringMatching(cause) });
  expect((await project.verify(summary.run)).ok).toBe(true);
});

test('its time runs out whatever it catches, and stops its agents', async () => {
  const { run } = scripting({}, 'limits: {script_minutes: 0.003}');
  const { error } = await run(caught('await agent("x")'), { answers: { '*': { delay_ms: 600_000 } } });
  expect(error).toMatchObject({ code: 'RUN-008', message: expect.stringContaining('script_minutes') });
});

test('a busy script keeps neither a sibling nor a cancel waiting', async () => {
  const { project } = scripting(
    {
      [SCRIPT]: 'for (;;) {}',
      both: 'steps: [{name: both, parallel: [{name: spin, workflow: w}, {name: nap, wait: 0.3}]}]',
    },
    'limits: {script_cpu_seconds: 600}',
  );
  const onEvent = (event, run) =>
    event.type === 'step.finished' && event.address.endsWith('nap#1') && project.cancel(run);
  expect((await project.run('both', { onEvent })).status).toBe('cancelled');
});
