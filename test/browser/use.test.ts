import { once } from 'node:events';
import { expect, test } from 'vitest';
import { until } from '../scratch.ts';
import { PAUSE, served } from './page.fixture.ts';

const FIX = `
inputs:
  - {name: area, type: {enum: [client, server]}}
  - {name: depth, type: integer, default: 2}
  - {name: files, type: 'string[]'}
outputs: {area: input.area, depth: input.depth, files: input.files}
steps:
  - {name: prepare, ${PAUSE}}
  - {name: plan, agent: dev, human_gate: true}
  - {name: ship, script: {command: touch, args: [shipped]}}`;

const write = (content) => [{ tool: 'write_file', args: { path: 'notes.txt', content } }];
const PLANS = {
  plan: [
    { text: '## First plan', calls: write('one\n'), usd: 0.25 },
    { text: '## Second plan', calls: write('two\n') },
  ],
};

test('a run is started from the form, watched, sent back and approved', async () => {
  const { project, page, follow, press, sees, reaches, runShown } = await served({ fix: FIX }, PLANS);
  await sees('Nothing waits for you');
  await follow('Start a workflow');
  await follow(/^fix/);
  await page.getByLabel('Task').fill('Mend the café');
  await page.getByLabel('area').selectOption('server');
  await page.getByLabel('files').fill('a b.ts\n007');
  await press('Start run');
  await page.locator('.node.running', { hasText: 'prepare' }).waitFor();
  const run = runShown();
  project.write('./go', '');

  await page.getByRole('heading', { name: 'First plan' }).waitFor();
  await page.locator('.diff .added', { hasText: 'one' }).waitFor();
  await page.getByLabel('Feedback').fill('Say two');
  await follow(/^prepare/);
  await follow('Go to the hold');
  await press('Reject with feedback');
  await page.getByRole('heading', { name: 'Second plan' }).waitFor();
  expect(await page.getByLabel('Feedback').inputValue()).toBe('');
  expect(project.exists('./shipped')).toBe(false);

  await follow(/^Inbox/);
  await follow(/Mend the café/);
  await press('Approve');
  await reaches('succeeded');
  expect(project.exists('./shipped')).toBe(true);
  expect((await project.heddle('show', run)).outputs).toEqual({ area: 'server', depth: 2, files: ['a b.ts', '007'] });

  await follow('Timeline');
  await follow(/plan#2/);
  await follow('Context');
  await page.reload();
  await sees(/Say two/);
  await page.getByRole('link', { name: /plan#1.*\$0\.25/ }).waitFor();
  await page.getByRole('link', { name: 'Runs', exact: true }).click();
  await page.getByRole('searchbox').fill('nothing');
  await sees('No run matches');
  await page.getByRole('searchbox').fill('CAFE');
  await sees(run);
});

test('a run goes on when the server has ended', async () => {
  const { project, server, page, origin, press, sees, reaches, runShown } = await served({
    w: `steps: [{name: prepare, ${PAUSE}}]`,
  });
  await page.goto(`${origin}/workflows/w`);
  await press('Start run');
  await reaches('running');
  server.kill('SIGKILL');
  await once(server, 'exit');
  await sees('The server does not answer');
  project.write('./go', '');
  await until(async () => (await project.heddle('show', runShown())).status === 'succeeded');
});

test('a question is answered on a phone by keyboard, and a wrong answer changes nothing', async () => {
  const w = `outputs: [size]\nsteps: [{name: size, ask: 'How many?', returns: {type: integer, minimum: 1}}]`;
  const { project, page, open, sees, reaches } = await served({ w }, {}, { viewport: { width: 360, height: 700 } });
  const run = await open('w');
  await page.locator('button:enabled', { hasText: 'Answer' }).waitFor();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  await page.getByLabel('answer').fill('0');
  await page.keyboard.press('Enter');
  await sees('That is no answer');
  await page.getByLabel('answer').fill('3');
  await page.keyboard.press('Enter');
  await reaches('succeeded');
  expect((await project.heddle('show', run)).outputs).toEqual({ size: 3 });
});

test('a run is resumed, steered, cancelled and forked', async () => {
  const w = 'steps: [{name: check, script: {command: test, args: [-e, go]}}, {name: think, agent: review}]';
  const { project, page, open, press, sees, reaches, runShown } = await served({ w }, { think: { delay_ms: 60_000 } });
  const confirm = async (name, words) => {
    await press(name);
    if (words) await page.getByRole('textbox').fill(words);
    await press(name, page.getByRole('dialog'));
  };
  const run = await open('w');
  await sees('RUN-001');
  project.write('./go', '');
  await confirm('Resume');
  await page.locator('.node.running', { hasText: 'think' }).waitFor();
  await confirm('Steer', 'Be brief');
  await sees(/next model call: Be brief/);
  await confirm('Cancel run');
  await reaches('cancelled');
  await confirm('Fork');
  await reaches('running');
  expect(runShown()).not.toBe(run);
  await confirm('Cancel run');
  await reaches('cancelled');
});

test('a run that is out of budget is given a new total, and Ctrl-C ends the server', async () => {
  const { server, page, open, press, sees, reaches } = await served(
    { w: 'steps: [{name: think, agent: review}]' },
    { think: { text: 'Done.', usd: 2 } },
  );
  await open('w', '--budget', '1');
  await sees('Out of budget');
  await page.getByLabel('New total').fill('3');
  await press('Resume');
  await reaches('succeeded');
  server.kill('SIGINT');
  expect(await once(server, 'exit')).toEqual([130, null]);
});

test('fan-outs and calls open, and each of their gates is decided by itself', async () => {
  const { project, page, open, press, sees } = await served({
    w: `inputs: [{name: all, type: 'integer[]'}]\nsteps: [{name: each, for_each: {items: input.all}, workflow: one}]`,
    one: 'steps: [{name: sign, wait: 0, human_gate: true}]',
  });
  const run = await open('w', '--args', JSON.stringify({ all: Array(20).fill(0) }));
  await page.getByLabel('20 open holds').selectOption('each#1[2]/sign#1');
  await page.locator('.node.open', { hasText: 'each[2]' }).waitFor();
  await press('Approve');
  await page.getByLabel('19 open holds').waitFor();
  const { holds } = await project.heddle('show', run);
  expect(holds.map(({ address }) => address)).not.toContain('each#1[2]/sign#1');

  await page.getByRole('link', { name: '8 later' }).press('Enter');
  await page.getByRole('button', { name: 'Steps of each[12]' }).press('Enter');
  await page.locator('a[href*="step=each%231%5B12%5D%2Fsign"]').press('Enter');
  await sees('each#1[12]/sign#1');
});
