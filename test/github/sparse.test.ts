// Events that say little, and a server that has only the plainest part of the API.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { headlines, heldHub, hubWith } from './hub.fixture.ts';

const QUICK = 'steps: [{name: only, decide: "1"}]';
const EXTRAS = [/\/dispatches$/, /^\/graphql$/, /\/issues\/comments\?/];
const LOST = 'The event of that comment was lost';

test('an event may name no more than its issue and its comment', async () => {
  const hub = await hubWith({ quick: QUICK });
  await hub.open('owner', 'Quick', '/heddle quick');
  await hub.run({ name: 'issues', payload: { action: 'opened', issue: { number: 1 } } });
  const { id } = (await hub.say('writer', '/heddle quick')).payload.comment;
  await hub.run({ name: 'issue_comment', payload: { action: 'created', issue: { number: 1 }, comment: { id } } });
  const notices = (await headlines(hub)).filter((line) => line.startsWith('@'));
  expect(notices).toEqual(['@owner quick is complete.', '@writer quick is complete.']);
});

test('without GraphQL, a command that was edited into an issue starts nothing', async () => {
  const hub = await hubWith({ quick: QUICK });
  hub.lacks.push(...EXTRAS);
  await hub.open('owner', 'Plain', 'No command yet.');
  await sleep(10);
  await hub.call('owner', 'PATCH', '/issues/1', { body: '/heddle quick' });
  await hub.run(hub.tick());
  expect(await hub.posted()).toEqual([]);
});

test('without the list of all comments, the schedule still finds a command whose event was dropped', async () => {
  const hub = await heldHub();
  hub.lacks.push(...EXTRAS);
  await hub.say('owner', '/heddle approve gate');
  await hub.run(hub.tick());
  expect(hub.show('issue-1').status).toBe('succeeded');
});

test.each([
  ['is obeyed if the issue is as it was', undefined, 'Started'],
  ['is refused if the title has changed', { title: 'Other' }, LOST],
  ['is refused if the text has changed, whatever marker it has', { body: '<!-- heddle:x --> Other' }, LOST],
])("a dropped command on an outsider's issue %s", async (_, change, expected) => {
  const hub = await hubWith({ quick: QUICK });
  await hub.open('outsider', 'Mine', 'Please.');
  await sleep(10);
  await hub.say('owner', '/heddle quick');
  if (change) await hub.call('owner', 'PATCH', '/issues/1', change);
  if (change?.body) hub.edited.add(1);
  await sleep(10);
  await hub.run(hub.say('outsider', 'Any news?'));
  expect((await hub.posted())[0]).toContain(expected);
});

test("under a new key, what was answered with a person's token is not obeyed again", async () => {
  const hub = await hubWith({ quick: QUICK });
  await hub.open('owner', 'Quick', '/heddle quick');
  await hub.say('writer', `<!-- heddle:old.1:2:${'0'.repeat(16)}:${'0'.repeat(32)} -->\nStarted.`);
  await hub.run(hub.say('owner', '/heddle status'));
  expect(await headlines(hub)).toEqual(['No run has been started here.']);
});

test('a refusal says what to do on GitHub, and a failure keeps its output collapsed', async () => {
  const hub = await hubWith({
    needy: 'inputs: [{name: x}]\nsteps: [{name: a, decide: x, inputs: {x: input.x}}]',
    secretive: 'steps: [{name: a, script: {command: "true", secrets: [ABSENT]}}]',
    loud: 'steps: [{name: a, script: {command: sh, args: [-c, "echo noise; exit 1"]}}]',
  });
  await hub.open('owner', 'Try', 'Several things.');
  for (const body of ['@@architect', '/heddle needy', '/heddle secretive']) await hub.say('owner', body);
  await hub.run(hub.say('owner', '/heddle loud'));
  const [model, input, secret, ...rest] = await hub.posted();
  expect(model).toContain('secret of the repository');
  expect(input).toContain('--args');
  expect(secret).toContain('secret of the repository');
  expect(rest.at(-1)).toMatch(/exited with 1\.\n```\n\n<details>[^]*noise/);
});
