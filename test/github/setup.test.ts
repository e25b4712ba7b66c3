import { spawnSync } from 'node:child_process';
import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import { scratch } from '../scratch.ts';
import { headlines, hubWith } from './hub.fixture.ts';
import { SOURCE } from './hub.js';
import { HEDDLE } from './runner.js';

const FILE = '.github/workflows/heddle.yml';
const NIGHTLY = `
trigger: {schedule: '5 3 * * 1'}
steps: [{name: publish, script: {command: npm, secrets: [NPM_TOKEN, GITHUB_TOKEN]}}]
`;

test.each([[['--from', SOURCE]], [[]]])(
  'actionlint passes the file of init --github %j, and no shell line has an expression',
  async (flags) => {
    const project = scratch({ nightly: NIGHTLY });
    const { written, todo } = await project.heddle('init', '--github', ...flags);
    expect(written).toEqual([FILE]);
    expect(todo.join('\n')).toMatch(/HEDDLE_STATE_KEY[^]*NPM_TOKEN[^]*Allow GitHub Actions to create/);
    const { error, status, stdout } = spawnSync('actionlint', [FILE], { cwd: project.dir, encoding: 'utf8' });
    expect({ error, status, stdout }).toEqual({ status: 0, stdout: '' });

    const { on, permissions, jobs } = load(project.read(FILE));
    const { steps } = jobs.heddle;
    expect([on.schedule[1], permissions, steps[0].with]).toEqual([
      { cron: '5 3 * * 1' },
      {},
      { 'persist-credentials': false },
    ]);
    for (const { run, uses } of steps) expect(run ?? uses).toMatch(run ? /^(?![^]*\$\{\{)/ : /@[\da-f]{40}$/);
    expect(JSON.stringify(steps)).not.toContain('github.event');
    expect(steps.at(-1).env).toMatchObject({
      NPM_TOKEN: '${{ secrets.NPM_TOKEN }}',
      GITHUB_TOKEN: '${{ github.token }}',
    });
  },
);

test('init --github keeps its source and any edit that git does not have, and takes no source that can change', async () => {
  const project = scratch();
  for (const from of [
    'heddle',
    'git+https://example.com/h.git#main',
    'https://me:word@example.com/h.tgz',
    'https://example.com/${{x}}.tgz',
  ]) {
    expect(await project.heddle('init', '--github', '--from', from)).toMatchObject({ exit: 2 });
  }
  await project.heddle('init', '--github', '--from', SOURCE);
  expect((await project.heddle('init', '--github')).written).toEqual([]);
  project.write(FILE, `${project.read(FILE)}# Mine.\n`);
  expect(await project.heddle('init', '--github')).toMatchObject({
    exit: 2,
    error: { message: expect.stringContaining('Commit') },
  });
});

const MINE = "trigger:\r\n  agents: [dev]\r\n\r\n  schedule: '5 3 * * 1'\r\nsteps: [{name: only, decide: '1'}]";

test.each([
  ['is no YAML', { mine: MINE.slice(0, -1) }, 'PARSE-001'],
  ['shares its name', { mine: MINE, '.heddle/workflows/mine.yml': MINE }, 'stands for'],
])('a workflow that %s keeps its triggers, which get its fault and no built-in', async (_, files, fault) => {
  const hub = await hubWith(files, { answers: { '*': { text: 'Done.', result: 'approved' } } });
  await hub.run(hub.open('owner', 'Work', '@@dev work'));
  await hub.run(hub.tick('5 3 * * 1'));
  expect([await hub.posted(1), await hub.posted(2)]).toEqual(Array(2).fill([expect.stringContaining(fault)]));
});

test('with nothing in the cache, a job installs the pinned commit', async () => {
  const manifest = JSON.stringify({ name: 'heddle', version: '1.0.0', bin: { heddle: 'start.sh' } });
  const standIn = scratch({ 'package.json': manifest, 'start.sh': `#!/bin/sh\nexec "${HEDDLE}" "$@"\n` });
  const source = `git+file://${standIn.dir}#${standIn.git('rev-parse', 'HEAD').trim()}`;
  const hub = await hubWith({ quick: 'steps: [{name: done, decide: "1"}]' }, { source });
  await hub.run(hub.open('owner', 'Quick', '/heddle quick'), { isCached: false });
  expect(await headlines(hub)).toEqual(['Started quick', '@owner quick is complete.']);
});

test('a job that lacks the state key says so, and one that lacks a model says so in the issue', async () => {
  const hub = await hubWith();
  const opened = await hub.open('owner', 'Think', '@@architect think');
  const refused = await hub.job(opened, { secrets: { HEDDLE_STATE_KEY: '' } });
  expect(refused).toMatchObject({ exit: 2, stderr: expect.stringContaining('HEDDLE_STATE_KEY is not set') });
  await hub.run(opened);
  expect(await hub.posted()).toEqual([expect.stringContaining('RUN-006')]);
  expect(hub.heddle('github')).toMatchObject({ status: 2, stderr: expect.stringContaining('GITHUB_EVENT_NAME') });
});
