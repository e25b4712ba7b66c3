import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { HeddleError } from '../../src/program/errors.ts';
import { assembleProject } from '../../src/project/project.ts';
import { mortalStore } from '../mortal.fixture.ts';
import { PACKAGE } from '../scratch.ts';
import { does, ONE, shell, write, writing } from './writers.fixture.ts';

const DEATH = new HeddleError('STORE-001', 'The process has died.');
const LINES = 'one\ntwo\nthree\nfour\nfive\nsix\nseven\n';
const VERIFIED = 'merge: {verify: [sh, -c, "! test -e broken.txt"]}\nsandbox: "off"\n';
const FILES = {
  'x.txt': LINES,
  part: 'steps: [{name: edit, agent: dev}, {name: look, wait: 0, human_gate: true}]',
  '.heddle/workflows/script.js': `return await pipeline(['top', 'bottom'],
    (name) => agent('Plan.', { label: 'plan-' + name, agentType: 'review' }),
    (plan, name) => agent(plan, { label: name, isolation: 'worktree' }));`,
};
// An edit fails when it is made twice, and so would a patch that was applied twice.
const edit = (old_string, new_string) => ({ tool: 'edit_file', args: { path: 'x.txt', old_string, new_string } });
const ANSWERS = {
  top: does(edit('one', 'uno\ndos')),
  bottom: does(edit('seven', 'siete\nocho')),
  edit: does(edit('seven', 'siete\nocho')),
  broken: does(write('broken.txt', '')),
  '*': { text: 'A plan.' },
};
const fanOut = (more) =>
  `steps: [{name: all, allow_failures: true, parallel: [{name: top, agent: dev}, {name: bottom, workflow: part}${more}]}]`;

/** Drives a run to its end, approving all that holds, through a store that fails at one commit. */
async function survive(p, workflow, blow, fatal) {
  let [commits, run, interrupt] = [0];
  const store = mortalStore(p.env.HEDDLE_HOME, async (batch, lease) => {
    const isHit = ++commits === fatal;
    if (isHit && blow === 'kill') throw DEATH;
    await lease.append(batch);
    run ??= batch.entries[0].event.start.run;
    if (isHit) interrupt.abort();
  });
  const project = assembleProject(p.options, { store });
  const goOn = (summary, signal) => {
    if (!summary) return project.run(workflow, { answers: ANSWERS, signal });
    if (summary.status !== 'held') return project.resume(run, { signal });
    return project.approve(run, { at: summary.holds[0].address, signal });
  };
  let summary;
  while (!['succeeded', 'failed'].includes(summary?.status)) {
    interrupt = new AbortController();
    await goOn(summary, interrupt.signal).catch((error) => error === DEATH || Promise.reject(error));
    summary = run && (await project.summary(run));
  }
  const { ok } = await project.verify(run);
  project.close();
  return { ...summary, verified: ok, wasHit: commits >= fatal };
}

test.for([
  ['a fan-out', 'kill', 'w', fanOut(', {name: broken, agent: dev}'), VERIFIED, 3],
  ['a fan-out whose merges hold', 'kill', 'w', fanOut(''), '', 2],
  ['a fan-out', 'interrupt', 'w', fanOut(''), VERIFIED, 2],
  ['a script', 'kill', 'script', ONE, VERIFIED, 4],
])('%s ends the same after one %s at any commit', async ([, blow, workflow, yaml, config, turns]) => {
  const p = writing(yaml, config, FILES);
  let commit = 0;
  for (let wasHit = true; wasHit; ) {
    p.write('x.txt', LINES);
    const ending = await survive(p, workflow, blow, ++commit);
    const label = `at commit ${commit}`;
    expect(ending, label).toMatchObject({ status: 'succeeded', verified: true, usage: { agent_turns: turns } });
    expect([p.read('x.txt'), p.status(), fs.existsSync(p.inRun(ending.run, 'writers'))], label).toEqual([
      LINES.replace('one', 'uno\ndos').replace('seven', 'siete\nocho'),
      ' M x.txt\n',
      false,
    ]);
    ({ wasHit } = ending);
  }
  expect(commit).toBeGreaterThan(10);
});

/** A run that holds at its merge, and the way to approve that in a process which dies on the way. */
async function mortalMerge() {
  const p = writing(ONE, 'sandbox: "off"\n', { 'x.txt': LINES, 'gone/old.txt': 'old' });
  const answers = { edit: does(shell('rm -r gone; echo more >> x.txt; mkdir new; echo new > new/a.txt')) };
  const args = ['--require', path.join(import.meta.dirname, 'die.cjs'), path.join(PACKAGE, 'bin/heddle.js')];
  async function dieAt(stage) {
    p.git('checkout', '-q', '.');
    p.git('clean', '-fdq');
    const held = await p.run(answers);
    const { exit } = await p.exec('env', `DIE_AT=${stage}`, 'node', ...args, 'approve', held.run);
    return { held, died: exit === null };
  }
  return { p, dieAt };
}

const MERGED = ' D gone/old.txt\n M x.txt\n?? new/a.txt\n';

test('a merge is completed after kill -9 at each of its stages', async () => {
  const { p, dieAt } = await mortalMerge();
  const seen = new Set();
  for (let stage = 1; ; stage++) {
    const { held, died } = await dieAt(stage);
    if (!died) break;
    seen.add(p.status());
    let summary = await p.project.summary(held.run);
    if (summary.status === 'interrupted') summary = await p.resume(held);
    if (summary.status === 'held') summary = await p.approve(held);
    expect([summary.status, p.status(), p.read('x.txt')], `at stage ${stage}`).toEqual([
      'succeeded',
      MERGED,
      `${LINES}more\n`,
    ]);
  }
  expect(seen.size, 'states between untouched and merged were met').toBeGreaterThan(3);
});

test('half a merge is taken back if the user has since edited a file that it had yet to write', async () => {
  const { p, dieAt } = await mortalMerge();
  let held;
  for (let stage = 1; !p.exists('new/a.txt'); stage++) ({ held } = await dieAt(stage));
  p.write('x.txt', `${LINES}mine\n`);
  expect((await p.resume(held)).error.code).toBe('RUN-009');
  expect([p.status(), p.read('x.txt')]).toEqual([' M x.txt\n', `${LINES}mine\n`]);
});
