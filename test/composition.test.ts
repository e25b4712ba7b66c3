// The nine things that make composition proven, shown together on one tree of real child runs.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openProject } from '../src/index.ts';
import { compare } from './parity/compare.ts';
import { openPlace } from './parity/engine.ts';
import { scratch } from './scratch.ts';

const RATE = `
inputs: [{name: page}]
outputs: {score: judge}
steps: [{name: judge, agent: review, tools: [], prompt: "Rate {{ input.page }}.", max_visits: 1, returns: integer}]`;

const FILES = {
  '.heddle/config.yaml': 'registry: ../shelf/{owner}/{name}\n',
  release: `
inputs: [{name: page}, {name: copies, type: any}]
outputs: {score: audit.score, title: title.text, again: again.score}
steps:
  - {name: audit, workflow: audit, args: {page: "{{ input.page }}"}, permits: {write: [reports/**]}}
  - name: greedy
    workflow: greedy
    budget: {usd: 0.6}
    conditions: [{on_result: fail, next: title}, {on_result: default, next: null}]
  - name: title
    workflow: registry:acme/title@v1
    args: {score: "{{ audit.score }}", copies: "{{ input.copies }}"}
    returns: {type: object, properties: {text: string}, required: [text]}
    human_gate: {before: true}
  - {name: again, workflow: lib/twin.yaml, args: {page: "{{ input.page }}"}, cache: true}`,
  audit: `
inputs: [{name: page}]
outputs: {score: rate.score}
steps:
  - {name: note, agent: dev, tools: [write_file], max_visits: 1, budget: {usd: 1}}
  - {name: rate, workflow: rate, args: {page: "{{ input.page }}"}, cache: true}`,
  rate: RATE,
  'lib/twin.yaml': `# The same meaning, in another place.\ndescription: Rates a page.${RATE}`,
  greedy: `
budget: {usd: 5}
steps: [{name: think, agent: review, tools: [], max_visits: 9}]`,
  '../shelf/acme/title/.heddle/workflows/title.yaml': `
inputs: [{name: score, type: integer}, {name: copies, type: integer}]
outputs: [text]
steps: [{name: text, inputs: [input.score, input.copies], decide: 'string(copies) + " x " + string(score)'}]`,
};

const write = (file) => ({ tool: 'write_file', args: { path: file, content: 'Audited.' } });
const answers = {
  note: { calls: [write('reports/audit.md'), write('README.md')], usd: 0.25 },
  judge: { value: 7, usd: 0.25 },
  think: { status: 'loop', usd: 0.25 },
};

const sha256 = (text) => createHash('sha256').update(text).digest('hex');

/** The Merkle root of some receipts, worked out as docs/proof.md defines it. */
function merkle(receipts) {
  if (receipts.length === 0) return sha256('');
  if (receipts.length > 1) {
    const half = 2 ** Math.ceil(Math.log2(receipts.length) - 1);
    return sha256(`node ${merkle(receipts.slice(0, half))} ${merkle(receipts.slice(half))}`);
  }
  const [{ children, ...own }] = receipts;
  return sha256(`leaf ${sha256(JSON.stringify(own, Object.keys(own).toSorted()))} ${children}`);
}

test('composition is proven', async () => {
  const place = scratch(FILES);
  const shelf = (...args) => place.git('-C', '../shelf/acme/title', ...args);
  for (const args of [
    ['init', '-q'],
    ['add', '-A'],
    ['commit', '-qm', 'Add title'],
    ['tag', 'v1'],
  ])
    shelf(...args);
  const project = openProject(place.options);
  onTestFinished(() => project.close());
  const start = (copies) => project.run('release', { answers, inputs: { page: 'home', copies } });
  /** What refuses a run after one edit, which is then undone. */
  async function refusal(file, from, to) {
    place.write(file, FILES[file].replace(from, to));
    const { failure } = await start(2).catch((error) => error);
    place.write(file, FILES[file]);
    return failure;
  }

  // Static resolution: a name, a path and a pinned remote are known before anything runs.
  await expect(start(2)).rejects.toMatchObject({ code: 'COMP-001', message: expect.stringContaining('not pinned') });
  expect(await project.lock()).toMatchObject([{ commit: shelf('rev-parse', 'HEAD').trim() }]);
  expect(await refusal('audit', 'workflow: rate', 'workflow: "{{ task }}"')).toMatchObject({ code: 'COMP-001' });
  const { bounds } = await project.explain('release');
  expect(bounds).toMatchObject({ agent_turns: 1 + 1 + 9 + 1, depth: 3 });

  // Cycle detection, and the halves of typing and containment that need no run.
  const cycle = await refusal('greedy', 'agent: review, tools: []', 'workflow: release, args: {page: a, copies: 1}');
  expect(cycle).toMatchObject({ code: 'COMP-003', message: expect.stringContaining('release → greedy → release') });
  expect(await refusal('rate', 'returns: integer', 'returns: string')).toMatchObject({ code: 'COMP-004' });
  expect(await refusal('release', '{text: string}', '{text: integer}')).toMatchObject({ code: 'COMP-004' });
  const wider = await refusal('audit', 'steps:', 'permits: {write: ["**"]}\nsteps:');
  expect(wider).toMatchObject({ code: 'COMP-002' });
  expect(await project.runs()).toEqual([]);

  const { run, holds } = await start(2);
  expect(holds).toMatchObject([{ address: 'title#1' }]);

  // Effect containment: the child's agent has what the call site gave, and no more.
  expect((await project.step(run, 'audit#1/note#1')).calls).toMatchObject([{ ok: true }, { code: 'SEC-004' }]);
  expect([place.read('reports/audit.md'), place.read('README.md')]).toEqual(['Audited.', 'Scratch.\n']);

  // Inherited budgets: the child asks for 5 USD, and stops within its caller's 0.60.
  expect(await project.step(run, 'greedy#1')).toMatchObject({ error: { code: 'RUN-007' }, usage: { usd: 0.5 } });

  // Semantic resume: another process goes on with what was pinned, and pays for no child twice, under any name.
  place.write('lib/twin.yaml', RATE.replace('Rate', 'Grade'));
  const resumed = await place.heddle('approve', run);
  expect(resumed).toMatchObject({ status: 'succeeded', usage: { usd: 1, agent_turns: 4 } });
  expect(await project.step(run, 'again#1')).toMatchObject({ reused: true });
  // The same path with another meaning is another child.
  const fork = await project.approve((await project.fork(run)).run);
  expect(await project.step(fork.run, 'audit#1/rate#1')).toMatchObject({ reused: true });
  expect(await project.step(fork.run, 'again#1')).toMatchObject({ reused: false, usage: { usd: 0.25 } });

  // Typed I/O: values cross three frames, and one that the check could not judge is stopped at the child's door.
  expect(resumed.outputs).toEqual({ score: 7, title: '2 x 7', again: 7 });
  const { error } = await project.approve((await start('two')).run);
  expect(error).toMatchObject({ code: 'RUN-002', address: 'title#1', details: [{ path: '/copies' }] });

  // The trace forest: each frame has its own chain, whose head its caller records.
  const lines = [];
  for await (const line of project.trace(run)) lines.push(line);
  const { seal } = JSON.parse(lines.at(-1));
  const events = lines.slice(0, -1).map((line) => JSON.parse(line).event);
  const eventsIn = (frame) => events.filter((event) => event.frame === frame);
  const returnedTo = (frame) => eventsIn(frame).flatMap(({ receipt }) => receipt ?? []);
  const receipts = [seal.receipt, ...events.flatMap(({ receipt }) => receipt ?? [])];
  expect(receipts.map(({ frame, outcome }) => `${frame} ${outcome}`)).toEqual([
    ' succeeded',
    'audit#1/rate#1 succeeded',
    'audit#1 succeeded',
    'greedy#1 failed',
    'title#1 succeeded',
  ]);
  expect(returnedTo('audit#1')).toMatchObject([
    { semantic_hash: (await project.explain('rate')).hash, plan_id: events[0].start.planId },
  ]);
  expect(new Set(receipts.map(({ trace_id }) => trace_id)).size).toBe(receipts.length);
  for (const { frame, chain_head } of receipts)
    expect(chain_head).toBe(eventsIn(frame).reduce((head, event) => sha256(head + JSON.stringify(event)), ''));

  // Nested receipts: each commits to its children's, so the signed root proves a grandchild.
  for (const { frame, children } of receipts) expect(children).toBe(merkle(returnedTo(frame)));
  const verifies = async (text) => {
    fs.writeFileSync(path.join(place.top, 'proof'), text);
    return (await project.verify(path.join(place.top, 'proof'))).ok;
  };
  const part = JSON.stringify(await project.receipt(run, { frame: 'audit#1/rate#1' }));
  const whole = lines.join('\n');
  expect([await verifies(whole), await verifies(whole.replace('"score":7', '"score":9'))]).toEqual([true, false]);
  expect([await verifies(part), await verifies(part.replace('"rate"', '"twin"'))]).toEqual([true, false]);

  // Reference-model parity, on generated trees of calls. `npm run test:parity` runs many more.
  const generated = openPlace();
  onTestFinished(() => generated.close());
  const reached = new Set();
  for (let seed = 1; seed <= 12; seed++) await compare(generated, seed, (what) => reached.add(what));
  expect([...reached]).toEqual(expect.arrayContaining(['workflow in a fan-out', 'a lost reservation']));
});

test('a run can be proved when a budget deep inside it cuts off a callee that is held', async () => {
  const place = scratch({
    top: 'steps: [{name: batch, workflow: batch}]',
    batch: `
inputs: [{name: parts, type: "integer[]", default: [1, 2]}]
steps: [{name: each, for_each: {items: input.parts, concurrency: 1}, workflow: part, budget: {usd: 0.1}}]`,
    part: 'steps: [{name: first, ask: Ready?}, {name: think, agent: review, tools: []}]',
  });
  const project = openProject(place.options);
  onTestFinished(() => project.close());
  const { run } = await project.run('top', { answers });
  const { error } = await project.answer(run, 'Yes.', { at: 'batch#1/each#1[0]/first#1' });
  expect(error).toMatchObject({ code: 'RUN-007' });
  expect(await project.verify(run)).toMatchObject({ ok: true });
});

test.each([
  ['workflow: main', 'main → middle → plan → main'],
  ['workflow: plan.yaml, generated: true', 'plan → plan'],
])('a generated workflow with "%s" is refused as a cycle', async (call, cycle) => {
  const place = scratch({
    main: 'steps: [{name: down, workflow: middle}]',
    middle: 'steps: [{name: follow, workflow: plan.yaml, generated: true}]',
    'plan.yaml': `steps: [{name: back, ${call}}]`,
  });
  const { error } = await place.heddle('run', 'main');
  expect(error).toMatchObject({ code: 'COMP-003', message: expect.stringContaining(`: ${cycle}.`) });
});
