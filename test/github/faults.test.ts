import fs from 'node:fs';
import { expect, test } from 'vitest';
import { until } from '../scratch.ts';
import { ANSWERS, GATED, headlines, heldHub, hubWith, pathOf, writing } from './hub.fixture.ts';

const APPROVE = '/heddle approve gate';
const WHOLE = [
  'Started gated',
  'plan#1',
  '@owner gated is awaiting approval.',
  'build#1',
  '@owner gated is complete. Its pull request is #2.',
];
const LAPSED = { later: 5 };

async function expectWhole(hub) {
  expect(await headlines(hub)).toEqual(WHOLE);
  expect(await hub.pulls()).toHaveLength(1);
  expect(hub.remote('log', '--format=%s', '--name-only', 'main..heddle/issue-1')).toBe('Build it\n\nbuilt.txt');
  expect(hub.faults).toEqual([]);
}

/** A command that counts its runs in the test's folder, and stays until the test lets it go. */
function lingering(hub, more = '') {
  const script = `echo >> ${hub.top}/runs; until test -e ${hub.top}/go; do sleep 0.05; done`;
  hub.commit({
    slow: `steps: [{name: slow, script: {command: sh, args: [-c, '${script}']${more}}}, {name: last, decide: '1'}]`,
  });
  return {
    runs: () => (fs.existsSync(`${hub.top}/runs`) ? fs.readFileSync(`${hub.top}/runs`).length : 0),
    release: () => fs.writeFileSync(`${hub.top}/go`, ''),
  };
}

test('jobs that run at once do each thing once', async () => {
  const hub = await hubWith({ gated: GATED }, { answers: ANSWERS });
  const opened = await hub.open('owner', 'Build it', '/heddle gated');
  await Promise.all([opened, opened, hub.tick()].map((event) => hub.run(event)));
  const approval = await hub.say('owner', APPROVE);
  await Promise.all([approval, approval].map((event) => hub.run(event)));
  await expectWhole(hub);
});

test('the commands of dropped events are handled by the next job, or by the schedule', async () => {
  const hub = await hubWith({ gated: GATED }, { answers: ANSWERS });
  await hub.open('owner', 'Build it', '/heddle gated');
  await hub.run(hub.say('reader', 'Is @@anyone there?'));
  await hub.say('owner', APPROVE);
  await hub.run(hub.tick());
  await expectWhole(hub);
});

test.each([
  ['before a report', /^POST .*Wrote built/, false],
  ['after a report', /^POST .*Wrote built/, true],
  ['after opening the pull request', /^POST \/pulls/, true],
  ['before the last notice', /^POST .*is complete/, false],
  ['after the last notice', /^POST .*is complete/, true],
])('a job that is killed %s is followed by one that loses and repeats nothing', async (_, when, arrives) => {
  const hub = await heldHub();
  hub.faults.push({ when, arrives, meanwhile: () => hub.kill() });
  expect((await hub.job(await hub.say('owner', APPROVE))).exit).toBeNull();
  await hub.run(hub.tick(), LAPSED);
  await expectWhole(hub);
});

test('a killed step repeats, and is charged what it had reserved', async () => {
  const slow = { ...writing('built.txt', 'built\n'), usd: 1, delay_ms: 3000 };
  const hub = await hubWith({ work: 'steps: [{name: build, agent: dev}]' }, { answers: { build: slow } });
  hub.faults.push({ when: /^POST .*Started/, meanwhile: () => hub.kill() });
  const opened = await hub.open('owner', 'Work', '/heddle work');
  await hub.job(opened);
  await hub.run(opened, LAPSED);
  expect(hub.show('issue-1')).toMatchObject({ status: 'succeeded', usage: { usd: 2 } });
});

test('a killed "once" command holds, and the schedule leaves a live lease alone', async () => {
  const hub = await hubWith();
  const { runs, release } = lingering(hub, ', once: true');
  const job = hub.job(await hub.open('owner', 'Deploy', '/heddle slow'));
  await until(() => runs() === 1);
  hub.kill();
  await job;
  release();
  await hub.run(hub.tick());
  expect(hub.show('issue-1').holds).toEqual([]);
  await hub.run(hub.tick(), LAPSED);
  expect([hub.show('issue-1').holds[0].reason, runs()]).toEqual(['interrupted:slow', 1]);
  await hub.run(hub.say('owner', '/heddle resume'), LAPSED);
  expect([hub.show('issue-1').status, runs()]).toEqual(['succeeded', 2]);
});

test('a run that kills job after job ends up waiting for a person', async () => {
  const hub = await hubWith();
  const { runs, release } = lingering(hub);
  const opened = await hub.open('owner', 'Heavy', '/heddle slow');
  for (let round = 0; round < 4; round++) {
    const job = hub.job(round === 0 ? opened : hub.tick(), { later: round * 5 });
    await until(() => runs() > round);
    hub.kill();
    await job;
  }
  release();
  for (const later of [20, 90]) await hub.run(hub.tick(), { later });
  for (const words of ['/heddle approve', APPROVE, '/heddle typo', 'Is @@anyone there?']) await hub.say('owner', words);
  await hub.run(hub.say('owner', '/heddle status'), { later: 91 });
  expect(runs()).toBe(4);
  expect((await headlines(hub)).filter((line) => line.startsWith('@'))).toEqual([
    expect.stringContaining('3 jobs in a row'),
  ]);
  await hub.run(hub.say('owner', '/heddle resume'), { later: 92 });
  expect(hub.show('issue-1').status).toBe('succeeded');
});

test('the job at work hears a question and a cancel, whose own jobs wait behind it', async () => {
  const hub = await hubWith();
  const { runs } = lingering(hub);
  const job = hub.run(hub.open('owner', 'Slow', '/heddle slow'), { impatient: 'yes' });
  await until(() => runs() === 1);
  await hub.say('owner', '/heddle status');
  const cancel = await hub.say('writer', '/heddle cancel');
  await job;
  await hub.run(cancel);
  expect((await headlines(hub)).slice(2)).toEqual(['slow is running.', '@owner slow was cancelled.']);
  expect(hub.show('issue-1').reason).toBe('Cancelled by writer.');
});

test('it hears a cancel that follows a mistyped one', async () => {
  const hub = await hubWith();
  const { runs } = lingering(hub);
  const job = hub.run(hub.open('owner', 'Slow', '/heddle slow'), { impatient: 'yes' });
  await until(() => runs() === 1);
  await hub.say('owner', '/heddle stop');
  await hub.say('owner', '/heddle cancel');
  await until(() => hub.show('issue-1').status === 'cancelled');
  await job;
  expect((await headlines(hub)).slice(2)).toEqual(['@owner slow was cancelled.', 'Nothing was done.']);
});

test('what a job starts after a long run has the issue, the workflows and the writers of that time', async () => {
  const hub = await hubWith({}, { answers: { look: { text: 'Seen.' } } });
  const { runs, release } = lingering(hub);
  await hub.open('owner', 'Old title', 'Old text.');
  const job = hub.run(hub.say('writer', '/heddle slow'));
  await until(() => runs() === 1);
  await hub.call('owner', 'PATCH', '/issues/1', { title: 'New title', body: 'New text.' });
  await hub.call('owner', 'PUT', '/collaborators/writer', { permission: 'pull' });
  hub.commit({ added: 'steps: [{name: look, agent: review}]' });
  await hub.say('owner', '/heddle added');
  await hub.say('writer', '/heddle slow');
  release();
  await job;
  expect((await headlines(hub)).at(-1)).toBe('@owner added is complete.');
  expect(hub.show('issue-1', '--step', 'look#1').prompt).toContain('New title\n\nNew text.');
});

test('a config that cannot be read fails the scheduled job, but only after it has ended a wait', async () => {
  const hub = await hubWith({ soak: 'steps: [{name: soak, wait: 3600}]' });
  await hub.run(hub.open('owner', 'Soak', '/heddle soak'));
  hub.commit({ '.heddle/config.yaml': 'modle: x' });
  expect(await hub.job(hub.tick(), { later: 61 })).toMatchObject({ exit: 2, stderr: expect.stringContaining('modle') });
  expect((await headlines(hub)).at(-1)).toBe('@owner soak is complete.');
});

test('a job that is out of time hands the run to its successor', async () => {
  const hub = await hubWith();
  const { runs, release } = lingering(hub);
  await hub.run(hub.open('owner', 'Long', '/heddle slow'), { flags: '--minutes 0.05' });
  expect([hub.show('issue-1').status, hub.dispatches.length]).toEqual(['interrupted', 1]);
  const before = runs();
  release();
  await hub.run(hub.dispatched());
  expect([hub.show('issue-1').status, runs() - before, hub.dispatches]).toEqual(['succeeded', 1, []]);
});

test('a long wait takes no job, and the schedule ends it without releasing a hold', async () => {
  const workflow = `
steps:
  - name: both
    parallel: [{name: soak, wait: 7200}, {name: ask, agent: review}]
`;
  const hub = await hubWith(
    { soak: workflow },
    { answers: { ask: [{ text: 'Which?', status: 'hold' }, { text: 'Thanks.' }] } },
  );
  await hub.run(hub.open('owner', 'Soak', '/heddle soak'));
  expect((await hub.posted()).at(-1)).toContain('It goes on by itself after');
  const before = hub.remote('for-each-ref');
  await hub.run(hub.tick(), { later: 60 });
  expect(hub.remote('for-each-ref')).toBe(before);
  await hub.run(hub.tick(), { later: 121 });
  const { steps, holds } = hub.show('issue-1');
  expect([steps[1].status, holds.map(({ reason }) => reason)]).toEqual(['succeeded', ['needs_input:ask']]);
  expect((await headlines(hub)).filter((line) => line.startsWith('@'))).toHaveLength(1);
  await hub.run(hub.say('owner', '/heddle resume'), { later: 122 });
  expect(hub.show('issue-1').status).toBe('succeeded');
});

test('rate limits and server errors are waited out, even where the request had arrived', async () => {
  const hub = await heldHub();
  const spent = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': `${Math.ceil(Date.now() / 1000)}` };
  hub.faults.push(
    { when: /^GET .*permission/, status: 403, headers: spent },
    { when: /^GET .*comments/, status: 502 },
    { when: /^POST .*Wrote built/, status: 403, message: 'A secondary rate limit.', headers: { 'retry-after': '1' } },
    { when: /^POST .*Wrote built/, status: 502, arrives: true },
    { when: /^POST \/pulls/, status: 502, arrives: true },
    { when: /^POST .*is complete/ },
  );
  await hub.run(hub.say('owner', APPROVE));
  await expectWhole(hub);
});

test('a comment that GitHub refuses holds up no other', async () => {
  const hub = await heldHub();
  hub.faults.push({ when: /^POST .*Wrote built/, status: 422 });
  await hub.run(hub.say('owner', APPROVE));
  expect((await headlines(hub)).slice(3)).toEqual([expect.stringContaining('refused a comment'), WHOLE.at(-1)]);
});

test('a limit that outlasts the job fails it, and the schedule posts what it could not', async () => {
  const hub = await heldHub();
  const fault = { when: /^POST .*is complete/, status: 429, headers: { 'retry-after': '99999' } };
  hub.faults.push(fault, fault);
  expect((await hub.job(await hub.say('owner', APPROVE))).exit).toBe(2);
  await hub.run(hub.tick());
  await expectWhole(hub);
});

test('where Actions may not open a pull request, the notice says how to allow it, and resume delivers', async () => {
  const hub = await heldHub();
  hub.faults.push({
    when: /^POST \/pulls/,
    status: 403,
    message: 'GitHub Actions is not permitted to create or approve pull requests.',
  });
  await hub.run(hub.say('owner', APPROVE));
  expect((await hub.posted()).at(-1)).toContain('under Settings, Actions, General');
  await hub.run(hub.say('owner', '/heddle resume'));
  expect((await headlines(hub)).at(-1)).toBe(WHOLE.at(-1));
});

test.each([
  ['at a gate', [], 'work is awaiting approval.', 'succeeded'],
  ['after a cancel', ['/heddle cancel'], '@owner work was cancelled.', 'cancelled'],
])('a push that conflicted %s is made on resume, which decides nothing', async (_, more, headline, status) => {
  const work = "steps: [{name: first, decide: '1', human_gate: true}, {name: build, agent: dev, human_gate: true}]";
  const hub = await hubWith({ work }, { answers: ANSWERS });
  await hub.run(hub.open('owner', 'Work', '/heddle work'));
  hub.commit({ 'built.txt': "A person's.\n" }, 'heddle/issue-1');
  for (const words of [APPROVE, ...more]) await hub.run(hub.say('owner', words));
  expect((await hub.posted()).at(-1)).toContain('"/heddle resume" delivers them');
  hub.commit({ 'built.txt': 'built\n' }, 'heddle/issue-1');
  await hub.say('owner', '/heddle resume');
  await hub.run(hub.say('owner', APPROVE));
  expect(await headlines(hub)).toContain(`${headline} Its changes are on [heddle/issue-1].`);
  expect(hub.show('issue-1').status).toBe(status);
});

test('an issue with 300 comments, and a report of 1 MB', async () => {
  const report = `Head. ${'@owner writes `é` 😀 '.repeat(50_000)}Tail.`;
  const hub = await hubWith({ gated: GATED }, { answers: { ...ANSWERS, plan: { text: report } } });
  await hub.open('owner', 'Build it', 'Let us talk first.');
  for (let n = 1; n <= 300; n++)
    await hub.call(n % 2 ? 'writer' : 'outsider', 'POST', '/issues/1/comments', { body: `Remark ${n}.` });
  await hub.run(hub.say('owner', '/heddle gated'));
  await hub.run(hub.say('owner', APPROVE));
  await expectWhole(hub);
  expect((await hub.posted())[1]).toMatch(/heddle show issue-1-\w+ --step 'plan#1'[^]*Head\.[^]*left out[^]*Tail\.$/);
  const step = hub.show('issue-1', '--step', 'plan#1');
  expect([step.report === report, step.prompt.match(/Remark \d+/g).length]).toEqual([true, 150]);
});

test('the reports of a wide fan-out share comments, and each is there once', async () => {
  const wide = `
steps:
  - {name: list, decide: '${JSON.stringify(Array.from({ length: 60 }, (_, n) => n))}'}
  - {name: look, agent: review, for_each: {items: list, as: item, concurrency: 16}}
`;
  const hub = await hubWith({ wide }, { answers: { look: { text: 'Seen.' } } });
  hub.faults.push({
    when: /^POST .*Started/,
    arrives: true,
    meanwhile: () => until(() => hub.show('issue-1').status === 'succeeded'),
  });
  await hub.run(hub.open('owner', 'Wide', '/heddle wide'));
  const posted = await hub.posted();
  const reported = posted.join().match(/look#1\[\d+\]/g);
  expect(reported.toSorted()).toEqual(pathOf(hub).slice(2).toSorted());
  expect(posted.length).toBeLessThan(30);
});

test("a writer's own worktree, and a merge that waits for approval, move to the next job", async () => {
  const inner = 'steps: [{name: first, agent: dev, human_gate: true}, {name: second, agent: dev}]';
  const outer = 'steps: [{name: both, parallel: [{name: a, workflow: inner}, {name: b, agent: dev}]}]';
  const answers = { first: writing('1.txt', '1'), second: writing('2.txt', '2'), b: writing('b.txt', 'b') };
  const hub = await hubWith({ inner, outer }, { answers });
  await hub.run(hub.open('owner', 'Apart', '/heddle outer'));
  for (const at of ['b#1', 'a#1/first#1', 'a#1']) await hub.run(hub.say('owner', `${APPROVE} --at both#1/${at}`));
  expect(hub.show('issue-1')).toMatchObject({ status: 'succeeded' });
  expect(hub.remote('diff', '--name-only', 'main', 'heddle/issue-1')).toBe('1.txt\n2.txt\nb.txt');
});
