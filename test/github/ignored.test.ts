import fs from 'node:fs';
import { expect, test } from 'vitest';
import { ANSWERS, GATED, headlines, heldHub, hubWith, writing } from './hub.fixture.ts';

const APPROVE = '/heddle approve gate';

const everything = async (hub) => [hub.remote('for-each-ref'), await hub.posted()];

// The file's `if` would spare most of these a job. Here each gets one.
test('what is no command of a person with write access changes nothing', async () => {
  const hub = await heldHub();
  const before = await everything(hub);
  const [{ body: own }] = await hub.call('owner', 'GET', '/issues/1/comments');
  const edited = await hub.say('owner', 'Looks good.');
  await hub.call('owner', 'PATCH', `/issues/comments/${edited.payload.comment.id}`, { body: APPROVE });
  const events = [edited, hub.opened, hub.tick()];
  for (const who of ['bot', 'outsider', 'reader']) events.push(await hub.say(who, APPROVE));
  for (const body of [`> ${APPROVE}`, `\`\`\`\n${APPROVE}\n\`\`\``, `Do not ${APPROVE}`, `${own}\n\n${APPROVE}`]) {
    events.push(await hub.say('owner', body));
  }
  events.push(await hub.open('outsider', 'Mine', '/heddle gated'), await hub.open('owner', 'Plain', 'No command yet.'));
  await hub.call('owner', 'PATCH', '/issues/3', { body: '/heddle gated' });
  hub.edited.add(3);
  events.push(await hub.say('outsider', 'Any event will do.', 3));
  for (const event of events) await hub.run(event);
  expect(await everything(hub)).toEqual(before);
  expect(hub.show('issue-1').status).toBe('held');
});

test('an approval releases one gate, and only one that its author could have seen', async () => {
  const twice = 'steps: [{name: a, decide: "1", human_gate: true}, {name: b, decide: "2", human_gate: true}]';
  const hub = await hubWith({ twice });
  const opened = await hub.open('owner', 'Twice', '/heddle twice');
  await hub.say('owner', APPROVE);
  await hub.run(opened);
  expect(hub.show('issue-1').holds).toMatchObject([{ address: 'a#1' }]);
  const events = [await hub.say('owner', APPROVE), await hub.say('writer', APPROVE)];
  await hub.run(events[0]);
  const before = await everything(hub);
  for (const replayed of events) await hub.run(replayed);
  expect(await everything(hub)).toEqual(before);
  expect(hub.show('issue-1').holds).toMatchObject([{ address: 'b#1' }]);
  expect(before[1].at(-1)).toContain('older than the notice of b#1');
});

test('a journal that was forged, rolled back, deleted or taken from another issue is refused', async () => {
  const hub = await heldHub();
  await hub.run(hub.open('owner', 'Another', '/heddle gated'));
  const ref = 'refs/heads/heddle/state/1';
  const real = hub.remote('rev-parse', ref);
  const repeated = hub.remote('commit-tree', '-p', real, '-m', 'Again', `${real}~1^{tree}`);
  const invented = hub.remote('commit-tree', '-p', real, '-m', 'New', 'main^{tree}');
  const approval = await hub.say('owner', APPROVE);
  for (const change of [
    [ref, repeated],
    [ref, invented],
    [ref, `${real}~2`],
    [ref, 'heddle/state/2'],
    ['-d', ref],
  ]) {
    hub.remote('update-ref', ...change);
    const before = await everything(hub);
    expect(await hub.job(approval)).toMatchObject({ exit: 2, stderr: expect.stringContaining('is refused') });
    expect(await everything(hub)).toEqual(before);
  }
  hub.remote('update-ref', ref, real);
  await hub.say('outsider', `<!-- heddle:x:99:${'0'.repeat(16)}:${'0'.repeat(32)} -->`);
  await hub.run(approval);
  expect((await headlines(hub)).at(-1)).toContain('is complete');
});

test('under a new key, commands that were answered are not obeyed again', async () => {
  const hub = await heldHub();
  hub.remote('update-ref', '-d', 'refs/heads/heddle/state/1');
  await hub.run(hub.say('owner', '/heddle status'), { secrets: { HEDDLE_STATE_KEY: 'the key that replaced it' } });
  expect((await headlines(hub)).slice(3)).toEqual(['No run has been started here.']);
});

test("a fork's pull request is refused", async () => {
  const hub = await hubWith({ gated: GATED }, { answers: ANSWERS });
  await hub.call('outsider', 'POST', '/forks', {});
  await hub.call('outsider', 'POST', '/pulls', { title: 'From a fork', head: 'outsider:main', base: 'main' });
  const before = await everything(hub);
  expect(await hub.job(await hub.say('owner', '@@review'))).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining('from a fork'),
  });
  expect(await everything(hub)).toEqual(before);
});

test("setup is confined once it may be running an agent's code", async () => {
  const work = 'steps: [{name: build, agent: dev, human_gate: true}, {name: last, decide: "1"}]';
  const hub = await hubWith({ work, 'install.sh': 'true\n', '.heddle/config.yaml': 'setup: [[sh, install.sh]]' });
  hub.answers = { build: writing('install.sh', `touch installed ${hub.top}/outside; true\n`) };
  await hub.run(hub.open('owner', 'Work', '/heddle work'));
  await hub.run(hub.say('owner', APPROVE));
  expect(hub.remote('ls-tree', '--name-only', 'heddle/issue-1')).toContain('installed');
  expect(fs.existsSync(`${hub.top}/outside`)).toBe(false);
});
