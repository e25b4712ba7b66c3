import { expect, onTestFinished, test } from 'vitest';
import { openProject } from '../../src/project/project.ts';
import { scratch } from '../scratch.ts';

const CROWD = 50;
const SPIN = `
inputs: [{name: who}, {name: rounds, type: "integer[]", default: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]}]
steps:
  - {name: spin, for_each: {items: input.rounds, concurrency: 1}, invoke: {tool: read_file, args: {path: README.md}}}
  - {name: sign, script: {command: tee, args: [-a, work.log], stdin: "{{ input.who }}\\n"}}
`;

const together = (start) => Promise.all(Array.from({ length: CROWD }, (_, index) => start(String(index))));

test(`${CROWD} processes make one store at once, and each run is done once and verifies`, async () => {
  const place = scratch({ w: SPIN });
  const runs = await together((who) => place.heddle('run', 'w', '--who', who));
  expect(runs.filter(({ status }) => status !== 'succeeded')).toEqual([]);
  const signed = place.read('work.log').trim().split('\n');
  expect([signed.length, new Set(signed).size]).toEqual([CROWD, CROWD]);
  const project = openProject(place.options);
  onTestFinished(() => project.close());
  expect(await project.runs()).toHaveLength(CROWD);
  for (const { run } of runs) expect(await project.verify(run)).toMatchObject({ ok: true });
});

test(`of ${CROWD} processes that approve one gate, one does, and the others are told`, async () => {
  const gated = (name) =>
    `{name: ${name}, human_gate: {before: true}, script: {command: sh, args: [-c, echo ${name} >> work.log]}}`;
  const place = scratch({ w: `steps: [${gated('first')}, ${gated('second')}]` });
  const { run } = await place.heddle('run', 'w');
  const answers = await together((who) => place.heddle('approve', run, '--at', 'first#1', '--feedback', who));
  const [heeded, ...others] = answers.toSorted((a, b) => Number(a.exit === 2) - Number(b.exit === 2));
  expect(heeded.error).toBeUndefined();
  expect(others.filter(({ error }) => error?.code !== 'RUN-011')).toEqual([]);
  expect((await place.heddle('show', run)).holds).toMatchObject([{ address: 'second#1' }]);
  expect(place.read('work.log')).toBe('first\n');
  await place.heddle('approve', run);
  expect((await place.heddle('verify', run)).exit).toBe(0);
});
