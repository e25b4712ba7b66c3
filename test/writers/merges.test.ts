import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { does, keptPatch, ONE, PASSES, TWO, write, writing } from './writers.fixture.ts';

const LINES = 'one\ntwo\nthree\nfour\nfive\nsix\nseven\n';
const verifying = (script) => `merge: {verify: [sh, -c, ${JSON.stringify(script)}]}\nsandbox: "off"\n`;
const each = (more = '') => `
inputs: [{name: parts, type: "string[]", default: [a, b]}]
steps: [{name: each, workflow: part, args: {name: "{{ item }}"}, for_each: {items: input.parts}${more}}]`;
const part = (last) => ({
  part: `inputs: [{name: name}]\nsteps: [{name: edit, agent: dev, prompt: "{{ input.name }}"}, ${last}]`,
});
const ITEMS = { 'each#1[0]/edit#1': does(write('a.txt', 'a\n')), 'each#1[1]/edit#1': does(write('b.txt', 'b\n')) };

describe('with merge.verify', () => {
  test('a patch is verified on top of those before it', async () => {
    const p = writing(TWO, verifying('! { test -e a.txt && test -e b.txt && echo too many; }'));
    const { error } = await p.run({ a: does(write('a.txt', 'a')), b: does(write('b.txt', 'b')) });
    expect(error).toMatchObject({ code: 'RUN-009', message: expect.stringContaining('too many') });
    expect(p.status()).toMatch(/^\?\? [ab]\.txt\n$/);
    p.git('apply', keptPatch(error));
    expect(['a.txt', 'b.txt'].map(p.read)).toEqual(['a', 'b']);
  });

  test('a change to the workspace during the check has the patch verified again', async () => {
    const p = writing(ONE);
    p.write('.heddle/config.yaml', verifying(`ls *.txt >> ${p.top}/seen; touch ${p.at('mine.txt')} litter.txt`));
    await p.run({ edit: does(write('a.txt', 'a')) });
    expect([p.read(`${p.top}/seen`), p.exists('a.txt'), p.exists('litter.txt')]).toEqual([
      'a.txt\na.txt\nmine.txt\n',
      true,
      false,
    ]);
  });

  test('a failed item keeps what its finished steps wrote, for the resume', async () => {
    const p = writing(each(), PASSES);
    const check = `{name: check, script: {command: sh, args: [-c, 'test -e "$0" && ls *.txt | wc -l | grep -q 1', ${p.top}/go], trusted: true}}`;
    p.write('part', part(check).part);
    const failed = await p.run(ITEMS);
    expect([failed.error.code, p.exists('a.txt')]).toEqual(['RUN-001', false]);
    p.write(`${p.top}/go`, '');
    expect(await p.resume(failed)).toMatchObject({ status: 'succeeded', usage: { agent_turns: 2 } });
    expect(['a.txt', 'b.txt'].map(p.read)).toEqual(['a\n', 'b\n']);
  });

  test('gates in an item and on it show its own diff, and nothing is merged before them', async () => {
    const branch = (name) => `{name: ${name}, workflow: part, args: {name: ${name}}, human_gate: true}`;
    const p = writing(
      `steps: [{name: both, parallel: [${branch('a')}, ${branch('b')}]}]`,
      PASSES,
      part('{name: look, wait: 0, human_gate: true}'),
    );
    let held = await p.run({ 'a.edit': does(write('a.txt', 'a')), 'b.edit': does(write('b.txt', 'b')) });
    for (const at of ['both#1/a#1/look#1', 'both#1/a#1']) {
      expect(held.holds.find(({ address }) => address === at).diff.match(/^diff .*/gm)).toEqual([
        'diff --git a/a.txt b/a.txt',
      ]);
      expect(p.status()).toBe('');
      held = await p.approve(held, { at });
    }
    expect(await p.cancel(held)).toMatchObject({ status: 'cancelled' });
    expect(p.status()).toBe('?? a.txt\n');
  });

  test('a step that asks for a reply goes on from what it has written', async () => {
    const p = writing(ONE, verifying('test -e a.txt -a -e b.txt'));
    const held = await p.run({ edit: [{ ...does(write('a.txt', 'a')), status: 'hold' }, does(write('b.txt', 'b'))] });
    expect([held.holds[0].reason, p.status()]).toEqual(['needs_input:edit', '']);
    expect(await p.resume(held, { feedback: 'Go on.' })).toMatchObject({ status: 'succeeded' });
    expect(p.status()).toBe('?? a.txt\n?? b.txt\n');
  });

  test('a file of a worktree that a power cut has emptied is not merged as an edit', async () => {
    const p = writing(each(), PASSES, part('{name: look, wait: 0, human_gate: true}'));
    const held = await p.run(ITEMS);
    const folder = p.inRun(held.run, 'writers');
    for (const writer of fs.readdirSync(folder)) {
      fs.truncateSync(`${folder}/${writer}/tree/README.md`);
      fs.utimesSync(`${folder}/${writer}/tree/README.md`, 1, 1);
      fs.utimesSync(`${folder}/${writer}/borrowed.json`, 2, 2);
    }
    for (const { address } of held.holds) await p.approve(held, { at: address });
    expect(p.status()).toBe('?? a.txt\n?? b.txt\n');
  });

  test('a fork reuses a writer that was merged, and repeats one that was not', async () => {
    const p = writing(TWO, verifying('! test -e b.txt'));
    const failed = await p.run({ a: does(write('a.txt', 'a')), b: does(write('b.txt', 'b')) });
    p.write('.heddle/config.yaml', verifying('true'));
    const { steps } = await p.project.show((await p.fork(failed)).run);
    expect(steps.slice(1).map(({ reused }) => reused)).toEqual([true, false]);
    expect(p.read('b.txt')).toBe('b');
  });

  test('a fork repeats the finished steps of an item that was not merged', async () => {
    const p = writing(each(), verifying('false'), part('{name: rest, wait: 0}'));
    const failed = await p.run(ITEMS);
    p.write('.heddle/config.yaml', verifying('true'));
    await p.fork(failed);
    expect(['a.txt', 'b.txt'].map(p.read)).toEqual(['a\n', 'b\n']);
  });

  test('fan-outs nest, each merging into the worktree around it', async () => {
    const p = writing(each(), PASSES, { part: `inputs: [{name: name}]\n${TWO}` });
    const names = [0, 1].flatMap((item) =>
      ['a', 'b'].map((branch) => [`each#1[${item}]/both#1/${branch}#1`, `${item}${branch}.txt`]),
    );
    await p.run(Object.fromEntries(names.map(([address, file]) => [address, does(write(file, ''))])));
    expect(p.status()).toBe('?? 0a.txt\n?? 0b.txt\n?? 1a.txt\n?? 1b.txt\n');
  });
});

describe('without it', () => {
  const edit = (from, to) => does(write('x.txt', LINES.replace(from, to)));

  test('each merge holds, and an approval stands for as long as the change is the same', async () => {
    const p = writing(TWO, '');
    const held = await p.run({ a: does(write('a.txt', 'a\n')), b: does(write('b.txt', 'b\n')) });
    expect(held.holds).toMatchObject([
      { reason: 'merge:a', diff: expect.stringContaining('+a\n') },
      { reason: 'merge:b', diff: expect.stringContaining('+b\n') },
    ]);
    expect([(await p.resume(held)).holds.length, p.status()]).toEqual([2, '']);
    await p.approve(held, { at: 'both#1/b#1' });
    expect(await p.approve(held)).toMatchObject({ status: 'succeeded' });
    expect(p.status()).toBe('?? a.txt\n?? b.txt\n');
  });

  test('two edits of one file are joined, and the joined result is shown again', async () => {
    const p = writing(TWO, '', { 'x.txt': LINES });
    const held = await p.run({ a: edit('one', 'uno'), b: edit('seven', 'siete') });
    await p.approve(held, { at: 'both#1/a#1' });
    expect(await p.approve(held)).toMatchObject({ status: 'held' });
    await p.approve(held);
    expect(p.read('x.txt')).toBe(LINES.replace('one', 'uno').replace('seven', 'siete'));
  });

  test("a conflict with the user's own edit leaves that as it is", async () => {
    const p = writing(ONE, '', { 'x.txt': LINES });
    const held = await p.run({ edit: edit('one', 'uno') });
    p.write('x.txt', LINES.replace('one', 'eins'));
    const { error } = await p.approve(held);
    expect(error).toMatchObject({ code: 'RUN-009', message: expect.stringMatching(/conflicts .*x\.txt/) });
    expect([p.read('x.txt'), p.read(keptPatch(error))]).toEqual([
      LINES.replace('one', 'eins'),
      expect.stringContaining('+uno'),
    ]);
  });

  test('a rejection with feedback runs the step again on its draft, and one without cancels', async () => {
    const p = writing(ONE, '');
    const first = await p.run({ edit: [does(write('a.txt', 'a')), does(write('b.txt', 'b'))] });
    const second = await p.reject(first, { feedback: 'Add b.' });
    expect(second.holds).toMatchObject([{ address: 'edit#2', diff: expect.stringMatching(/a\.txt[^]*b\.txt/) }]);
    expect((await p.project.step(first.run, 'edit#2')).prompt).toContain('Add b.');
    expect([(await p.reject(second)).status, p.status()]).toEqual(['cancelled', '']);
  });

  test('nothing holds for a writer that changed nothing, for one at a time, or outside a repository', async () => {
    const answers = { a: does(write('a.txt', 'a')), b: does(write('b.txt', 'b')) };
    const [serial, loose] = [writing(TWO.replace('parallel', 'concurrency: 1, parallel'), ''), writing(TWO, '')];
    fs.rmSync(loose.at('.git'), { recursive: true });
    const runs = [await writing(ONE, '').run({ edit: does() }), await serial.run(answers), await loose.run(answers)];
    expect(runs.map(({ status }) => status)).toEqual(['succeeded', 'succeeded', 'succeeded']);
    expect([serial.read('b.txt'), loose.read('b.txt')]).toEqual(['b', 'b']);
  });
});

test.each([
  [ONE, '', true, true],
  [TWO, '', true, true],
  [TWO, PASSES, false, true],
  [TWO.replaceAll('dev', 'review'), '', false, false],
])('the contract of %s with the config %j', async (workflow, config, person, merges) => {
  const { effects, errors } = await writing(workflow, config).project.explain('w');
  expect([effects.person, errors.includes('RUN-009')]).toEqual([person, merges]);
});
