import { expect, onTestFinished, test } from 'vitest';
import { scratch } from '../../../test/scratch.ts';
import { openProject } from '../project.ts';

function open(workflow) {
  const project = openProject(scratch({ w: workflow }).options);
  onTestFinished(() => project.close());
  const events = [];
  return { project, events, onEvent: (event) => events.push(event) };
}

test('at a deadline the steps in flight finish, no other starts, and nothing is charged twice', async () => {
  const { project, events, onEvent } = open(`
steps:
  - {name: list, decide: '[1, 2, 3]'}
  - {name: look, agent: review, for_each: {items: list, as: item, concurrency: 1}}
`);
  const isDue = () => events.some(({ type }) => type === 'effect.started');
  const answers = { look: { text: 'Seen.', usd: 1 } };
  const parked = await project.run('w', { answers, onEvent, parking: { waitMs: 0, isDue } });
  expect(parked).toMatchObject({ status: 'interrupted', usage: { usd: 1 } });
  expect(events.at(-1).wake).toBeLessThanOrEqual(Date.now());
  expect(await project.resume(parked.run, { keepHolds: true })).toMatchObject({
    status: 'succeeded',
    usage: { usd: 3 },
  });
});

test('a long wait parks beside a gate, which the named person can still decide', async () => {
  const { project, events, onEvent } = open(`
steps:
  - name: both
    parallel: [{name: soak, wait: 9000}, {name: check, decide: '1', human_gate: {approvers: [ann]}}]
`);
  const options = { onEvent, parking: { waitMs: 60_000, isDue: () => false } };
  const { run, status } = await project.run('w', options);
  const { wake } = events.at(-1);
  expect([status, wake > Date.now() + 60_000]).toEqual(['held', true]);
  await expect(project.approve(run, { ...options, by: 'bob' })).rejects.toMatchObject({ code: 'SEC-004' });
  await project.approve(run, { ...options, by: 'ann' });
  expect(events.at(-1)).toMatchObject({ status: 'interrupted', wake });
});
