import { once } from 'node:events';
import { get } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { scratch } from '../../test/scratch.ts';
import { openProject } from '../project/project.ts';
import { carryOut } from './orders.ts';
import { servePage } from './serve.ts';
import { Writing } from './writing.ts';

async function served(files = {}) {
  const project = openProject(scratch(files).options);
  const dispatch = async (order) => (await carryOut(project, order, {})).run;
  const { link, close } = await servePage({ project, dispatch, scripted: false, writing: new Writing() }, 0);
  onTestFinished(() => close().then(() => project.close()));
  const { origin, hash } = new URL(link);
  const headers = { authorization: `Bearer ${hash.slice('#token='.length)}` };
  const ask = async (path, init) => (await fetch(`${origin}/api${path}`, { headers, ...init })).json();
  const order = (body) => ask('/orders', { method: 'POST', body: JSON.stringify(body) });
  return { project, origin, headers, ask, order };
}

const namesIn = ({ nodes }) => nodes.map(({ name }) => name);

test('a request needs the token, the own origin and a loopback name', async () => {
  const { origin, headers } = await served();
  async function statusOf(more, path = '/api/runs') {
    const [response] = await once(get(origin + path, { headers: more }), 'response');
    return response.resume().statusCode;
  }
  expect(await statusOf({ ...headers, origin })).toBe(200);
  expect(await statusOf({})).toBe(401);
  expect(await statusOf({ authorization: 'Bearer wrong' })).toBe(401);
  for (const other of ['http://127.0.0.1:1', 'null']) expect(await statusOf({ ...headers, origin: other })).toBe(403);
  for (const path of ['/', '/api/runs'])
    expect(await statusOf({ ...headers, host: 'localhost.example' }, path)).toBe(403);
  expect((await fetch(origin)).headers.get('content-security-policy')).toContain("default-src 'none'");
});

test('a decision names its hold, so a repeated one does not pass the next gate', async () => {
  const gate = (name) => `{name: ${name}, wait: 0, human_gate: true}`;
  const { project, ask, order } = await served({ w: `steps: [${gate('a')}, ${gate('b')}]` });
  const { run } = await project.run('w');
  expect((await order({ action: 'approve', run })).error.code).toBe('RUN-002');
  expect((await order({ action: 'constructor', run })).error.code).toBe('RUN-002');
  expect((await ask('/orders', { method: 'POST', body: '{' })).error.message).toBe('The request is not JSON.');
  expect(await order({ action: 'approve', run, at: 'a#1' })).toEqual({ run });
  expect((await order({ action: 'approve', run, at: 'a#1' })).error.code).toBe('RUN-011');
  expect((await ask('/inbox')).runs).toMatchObject([{ run, holds: [{ address: 'b#1' }] }]);
  expect((await ask(`/runs/${run}/graph`)).visits).toMatchObject({ a: { status: 'succeeded' }, b: { status: 'held' } });
});

test('a step that is being watched gains what is new, and repeats nothing', async () => {
  const { project, ask, order } = await served({ w: 'steps: [{name: a, agent: dev, human_gate: true}]' });
  const calls = [{ tool: 'write_file', args: { path: 'a.txt', content: 'new' } }];
  const { run } = await project.run('w', { answers: { a: { text: 'Done.', calls } } });
  const look = () => Promise.all([1, 2].map(() => ask(`/runs/${run}/step?step=a%231`)));
  const step = { report: 'Done.', calls: [{ tool: 'write_file' }], diff: expect.stringContaining('+new') };
  expect(await look()).toMatchObject(Array(2).fill({ ...step, status: 'held', decisions: [] }));
  await order({ action: 'approve', run, at: 'a#1' });
  expect(await look()).toMatchObject(Array(2).fill({ ...step, decisions: [{ kind: 'approve' }] }));
});

test("a form's texts are read by their types", async () => {
  const types = { code: 'string', count: 'integer', quick: 'boolean', sizes: 'number[]', extra: 'object' };
  const inputs = [...Object.entries(types).map(([name, type]) => ({ name, type })), { name: 'usual', default: 'x' }];
  const outputs = Object.fromEntries(inputs.map(({ name }) => [name, `input.${name}`]));
  const { ask, order } = await served({ w: JSON.stringify({ inputs, outputs, steps: [{ name: 'a', wait: 0 }] }) });
  const { fields } = await ask('/workflows/w');
  expect(fields.map(({ control }) => control)).toEqual(['text', 'number', 'choice', 'lines', 'json', 'text']);
  const filled = { code: '007', count: '007', quick: 'false', sizes: '1\r\n\r\n2.5', extra: '{"a": 1}', usual: '' };
  const { run } = await order({ action: 'start', workflow: 'w', task: '', filled });
  const values = { code: '007', count: 7, quick: false, sizes: [1, 2.5], extra: { a: 1 }, usual: 'x' };
  expect((await ask(`/runs/${run}`)).outputs).toEqual(values);
});

test('runs come in pages, and are found by their words', async () => {
  const { project, ask } = await served({ w: 'steps: [{name: a, wait: 0}]' });
  for (let n = 0; n < 27; n++) await project.run('w', { task: n === 0 ? 'Mend the Café' : `task ${n}` });
  const first = await ask('/runs');
  const second = await ask(`/runs?before=${first.older}`);
  expect([first.runs.length, second.older]).toEqual([25, undefined]);
  expect(second.runs.map(({ title }) => title)).toEqual(['task 1', 'Mend the Café']);
  expect((await ask('/runs?q=cafe+MEND')).runs).toHaveLength(1);
  expect((await ask('/runs?status=failed')).runs).toEqual([]);
});

test('a long run is shown through a window, which follows the chosen step', async () => {
  const steps = Array.from({ length: 100 }, (_, at) => ({ name: `s${at}`, decide: '1' }));
  const each = { name: 'constructor', for_each: { items: 'input.all' }, decide: '1' };
  const w = JSON.stringify({ inputs: [{ name: 'all', type: 'integer[]' }], steps: [...steps, each] });
  const { project, ask } = await served({ w });
  const { run } = await project.run('w', { inputs: { all: Array(100).fill(0) } });
  expect(namesIn((await ask(`/runs/${run}/graph`)).graph).slice(-2)).toEqual(['s39', '61 later']);
  const query = `step=${encodeURIComponent('constructor#1[99]')}`;
  const { graph, focus } = await ask(`/runs/${run}/graph?${query}`);
  const items = namesIn(graph.nodes.find(({ inside }) => inside).inside);
  expect([namesIn(graph)[0], items[0], items.at(-1)]).toEqual(['61 earlier', '88 earlier', 'constructor[99]']);
  expect(focus).toBe('constructor#1[99]');
  expect(await ask(`/runs/${run}/timeline?${query}`)).toMatchObject({ from: 200, total: 201, rows: [{ depth: 1 }] });
  expect((await ask(`/runs/${run}/step?step=none`)).error.code).toBe('RUN-011');
});

test('a very long run is drawn before all of it is read, and claims nothing that it has not read', async () => {
  const w = `inputs: [{name: all, type: 'integer[]'}]
steps: [{name: first, decide: '1'}, {name: each, for_each: {items: input.all, max_items: 2000}, decide: '1'}]`;
  const { project, ask } = await served({ w });
  const { run } = await project.run('w', { inputs: { all: Array(1200).fill(0) } });
  const early = await ask(`/runs/${run}/graph`);
  expect([early.partial, Object.keys(early.visits)]).toEqual([true, ['first']]);
  expect((await ask(`/runs/${run}/timeline`)).total).toBe(1202);
  const whole = { partial: false, visits: { each: { status: 'succeeded', inside: 1200 } } };
  expect(await ask(`/runs/${run}/graph`)).toMatchObject(whole);
});
