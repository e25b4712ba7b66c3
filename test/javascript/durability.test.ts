import { expect, test } from 'vitest';
import { SCRIPT, scripting } from '../../src/javascript/script.fixture.ts';

/** Its last prompt depends on the order in which the others settle. */
const racing = (topics, last = '') => `export const meta = { workflows: ['last'] }
  const order = []
  await pipeline(${JSON.stringify(topics)}, (topic) => agent(topic, { label: topic }), (_, topic) => order.push(topic))
  await agent('Sum up ' + order)
  ${last}
  return order`;
const answers = { slow: { usd: 1, delay_ms: 150 }, broken: { error: 'overloaded' }, '*': { usd: 1 } };

test('a hold inside a script parks the run, and the script comes back to where it was', async () => {
  const { run, project } = scripting({ last: 'steps: [{name: sure, ask: Sure?}]' });
  const held = await run(
    racing(['slow', 'quick'], "log('Once.'); try { await workflow('last') } catch { return 'caught' }"),
    { answers },
  );
  expect(held.holds).toMatchObject([{ address: 'w#1/last#1/sure#1' }]);
  expect(await project.answer(held.run, 'yes')).toMatchObject({
    outputs: { result: ['quick', 'slow'] },
    usage: { usd: 3 },
  });
  expect((await project.step(held.run, 'w#1')).log).toEqual(['Once.']);
});

test('a script that has given up its interpreter at a hold goes on when a busy run hears the decision', async () => {
  const { project } = scripting({
    [SCRIPT]: racing(['slow', 'quick'], "await workflow('last')"),
    last: 'steps: [{name: sure, ask: Sure?}]',
    both: 'steps: [{name: both, parallel: [{name: js, workflow: w}, {name: nap, wait: 600}]}]',
  });
  let value;
  const onEvent = ({ type, address, outcome }, run) => {
    if (type === 'hold.opened') return project.answer(run, 'yes');
    if (type !== 'step.finished' || address !== 'both#1/js#1') return undefined;
    ({ value } = outcome);
    return project.cancel(run);
  };
  expect((await project.run('both', { answers, onEvent })).usage.usd).toBe(3);
  expect(value).toEqual({ result: ['quick', 'slow'] });
});

test('a resume of a failed script keeps its finished calls, in their order', async () => {
  const { run, project, place } = scripting({
    last: 'steps: [{name: there, invoke: {tool: read_file, args: {path: ready.txt}}}]',
  });
  const failed = await run(racing(['slow', 'quick'], "await workflow('last')"), { answers });
  expect(failed.error.code).toBe('RUN-008');
  place.write('ready.txt', '');
  const resumed = await project.resume(failed.run);
  expect(resumed).toMatchObject({ outputs: { result: ['quick', 'slow'] }, usage: { usd: 3 } });
  expect([failed.warnings.length, resumed.warnings]).toEqual([1, []]);
});

test('a fork pays only for calls that are new or had failed', async () => {
  const { run, project, place } = scripting({ last: 'steps: [{name: think, agent: review}]' });
  const first = await run(racing(['slow', 'quick', 'quick', 'broken'], "await workflow('last')"), { answers });
  place.write(SCRIPT, racing(['quick', 'broken', 'slow', 'quick'], "await agent('New.'); await workflow('last')"));
  const fork = await project.fork(first.run);
  const paid = (await project.show(fork.run)).steps.filter(({ kind, reused }) => kind === 'agent' && !reused);
  expect(paid.map(({ address }) => address)).toEqual(expect.arrayContaining(['w#1/broken#1', 'w#1/agent#2']));
  expect(paid.filter(({ address }) => /slow|quick|think/.test(address))).toEqual([]);
  place.write(SCRIPT, racing(['quick', 'slow']));
  const [before, after] = [await project.run('w', { answers }), racing(['slow', 'quick'])];
  place.write(SCRIPT, after);
  expect(await project.fork(before.run)).toMatchObject({ outputs: before.outputs, usage: { usd: 0 } });
});

test("the run's budget holds a script, which cannot catch that", async () => {
  const { run, project } = scripting();
  const script = 'try { for (const n of [1, 2, 3]) await agent("Step " + n) } catch { return "caught" }\nreturn "done"';
  const held = await run(script, { answers, budget: { usd: 2 } });
  expect(held.holds).toMatchObject([{ reason: 'budget' }]);
  expect(await project.resume(held.run, { budget: { usd: 3 } })).toMatchObject({
    outputs: { result: 'done' },
    usage: { usd: 3 },
  });
});
