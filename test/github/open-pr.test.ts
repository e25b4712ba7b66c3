import { execFile } from 'node:child_process';
import { expect, test } from 'vitest';
import { REPOSITORY } from './forge.js';
import { headlines, hubWith, writing } from './hub.fixture.ts';
import { HEDDLE } from './runner.js';

const SHIP = `
steps:
  - {name: build, agent: dev}
  - {name: first, workflow: open-pr, args: {title: 'For @reader', draft: true}}
  - {name: more, agent: dev}
  - {name: again, workflow: open-pr}
outputs: {first: first.number, again: again.number}
`;
const answers = { build: writing('a.txt', 'a'), more: writing('b.txt', 'b') };

/** The API is served by this process, which must not block. */
function onLaptop(hub, token, ...args) {
  const env = { ...hub.env, GITHUB_API_URL: hub.url, GITHUB_REPOSITORY: REPOSITORY, GITHUB_TOKEN: token };
  return new Promise((done) =>
    execFile(HEDDLE, [...args, '--json'], { cwd: hub.dir, env }, (_, stdout) => done(JSON.parse(stdout))),
  );
}

test("on GitHub it is the issue's one pull request, however often it is called", async () => {
  const hub = await hubWith({ ship: SHIP }, { answers });
  await hub.run(hub.open('owner', 'Ship', '/heddle ship'));
  expect(await hub.pulls()).toMatchObject([{ title: 'For @\u200breader', draft: true }]);
  expect(hub.show('issue-1').outputs).toEqual({ first: 2, again: 2 });
  expect(hub.remote('diff', '--name-only', 'main', 'heddle/issue-1')).toBe('a.txt\nb.txt');
  expect((await headlines(hub)).at(-1)).toContain('Its pull request is #2');
});

test.each([[[]], [['--worktree']]])(
  'on a laptop, with %j, it leaves HEAD and the index alone, and pushes no .env',
  async (flags) => {
    const hub = await hubWith({ ship: SHIP, '../answers.json': JSON.stringify(answers) });
    hub.write({ '.env': 'PASSWORD=word\n' });
    const head = hub.git('rev-parse', 'HEAD');
    const { run, outputs } = await onLaptop(hub, hub.token, 'run', 'ship', '--answers', '../answers.json', ...flags);
    expect([outputs, (await hub.pulls()).length]).toEqual([{ first: 1, again: 1 }, 1]);
    expect(hub.remote('diff', '--name-only', 'main', `heddle/${run}`)).toBe('a.txt\nb.txt');
    expect([hub.git('rev-parse', 'HEAD'), hub.git('diff', '--cached')]).toEqual([head, '']);
  },
);

test('it needs a token before the run starts, pushes no secret, and is for neither an agent nor what one wrote', async () => {
  const hub = await hubWith({
    grab: 'steps: [{name: a, agent: dev, tools: [open_pull_request]}]',
    made: 'steps: [{name: a, workflow: made/w.yaml, generated: true}]',
    'made/w.yaml': 'steps: [{name: b, workflow: open-pr}]',
  });
  expect((await onLaptop(hub, '', 'run', 'open-pr')).error.code).toBe('RUN-003');
  expect((await onLaptop(hub, hub.token, 'check', 'grab')).diagnostics).toMatchObject([{ code: 'WIRE-006' }]);
  hub.write({ 'change.txt': 'A change.\n' });
  expect((await onLaptop(hub, hub.token, 'run', 'made')).error.code).toBe('SEC-004');
  hub.write({ 'leak.txt': hub.token });
  expect((await onLaptop(hub, hub.token, 'run', 'open-pr')).error.code).toBe('SEC-004');
  expect(hub.remote('branch', '--list', 'heddle/*')).toBe('');
});
