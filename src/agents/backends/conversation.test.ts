import { expect, onTestFinished, test } from 'vitest';
import { scratch, until } from '../../../test/scratch.ts';
import { openProject } from '../../project/project.ts';
import { serveReplies } from './replies.fixture.ts';

const w = `
outputs: [more]
steps:
  - {name: first, agent: dev, human_gate: true}
  - {name: more, agent: dev, continue: first, prompt: Now the rest.}`;

test('a conversation is steered, outlives a gate, and is continued by the next model when quota runs out', async () => {
  const started = {};
  async function steerMeanwhile() {
    await until(() => started.run);
    await project.steer(started.run, 'Use tabs.');
    for await (const { type } of project.events(started.run, { follow: true })) if (type === 'step.steered') break;
    return { call: ['read_file', { path: 'README.md' }] };
  }
  const { providers, requests } = await serveReplies([steerMeanwhile, { text: 'Half.' }, 'quota', { text: 'All.' }]);
  const config = JSON.stringify({ model: ['anthropic/keyless', 'mock/one', 'mock/two'], providers });
  const project = openProject(scratch({ w, '.heddle/config.yaml': config }).options);
  onTestFinished(() => project.close());

  Object.assign(started, await project.start('w', { task: 'The task.' }));
  expect(await started.finished).toMatchObject({ holds: [{ reason: 'human_gate:first' }] });
  expect(await project.approve(started.run)).toMatchObject({ status: 'succeeded', outputs: { more: 'All.' } });

  expect(requests.map((request) => request.split('Use tabs.').length - 1)).toEqual([0, 1, 1, 1]);
  expect(requests[3]).toMatch(/^\["two".*The task\..*Scratch\..*Use tabs\..*Half\..*Now the rest\./);
  expect(requests[3].split('The task.')).toHaveLength(2);
  expect((await project.step(started.run, 'more#1')).warnings).toEqual([
    expect.stringMatching(/^mock\/one took over.*ANTHROPIC_API_KEY/),
    expect.stringMatching(/^mock\/two took over, because mock\/one is out of quota/),
  ]);
});

test('words that come during the last model call keep the turn going, and a replay takes the same way', async () => {
  const started = {};
  async function steerMeanwhile() {
    await until(() => started.run);
    await project.steer(started.run, 'Use tabs.');
    return { text: 'Spaces.', call: ['finalize', {}] };
  }
  const { providers, requests } = await serveReplies([steerMeanwhile, 'quota', { text: 'Tabs.' }]);
  const config = JSON.stringify({ model: 'mock/one', providers });
  const files = { w: '{outputs: [only], steps: [{name: only, agent: dev}]}', '.heddle/config.yaml': config };
  const project = openProject(scratch(files).options);
  onTestFinished(() => project.close());

  Object.assign(started, await project.start('w'));
  expect(await started.finished).toMatchObject({ holds: [{ reason: 'quota:only' }] });
  expect(await project.resume(started.run)).toMatchObject({ outputs: { only: 'Spaces.\n\nTabs.' } });
  expect(requests.map((request) => request.split('Use tabs.').length - 1)).toEqual([0, 1, 1]);
});
