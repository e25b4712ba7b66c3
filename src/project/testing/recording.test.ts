import { expect, test } from 'vitest';
import { hasSandbox } from '../../../test/scratch.ts';
import { tested } from './testing.fixture.ts';

test('a recording holds what each agent and each person said, and overwrites no test', async () => {
  const w = `
inputs: [{name: all, type: 'string[]'}]
outputs: [each, size]
steps:
  - {name: plan, agent: architect, human_gate: true}
  - {name: each, for_each: {items: input.all}, agent: review, returns: integer}
  - {name: size, ask: How many?, returns: integer}`;
  const { project, read, write } = tested({ w });
  const answers = {
    plan: [{ text: 'Long:\n  é #1' }, { text: 'Short.' }],
    'each#1[0]': { value: 1 },
    each: { value: 2 },
  };
  const { run } = await project.run('w', { task: 'Do it.', inputs: { all: ['a', 'b'] }, answers });
  await project.reject(run, { feedback: 'Shorter.' });
  await project.approve(run);
  expect(await project.recordTest(run)).toMatchObject({ file: '.heddle/tests/w.yaml', passed: true });
  expect(read('.heddle/tests/w.yaml')).toContain('status: held');
  await project.answer(run, 3);
  expect(await project.recordTest(run)).toMatchObject({ file: '.heddle/tests/w-2.yaml', passed: true });
  write('w', w.replace(', human_gate: true', ''));
  expect((await project.test()).tests.map(({ passed }) => passed)).toEqual([false, false]);
});

test.skipIf(!hasSandbox)(
  'a recording answers for a deploy, and for commands that no longer go as they did',
  async () => {
    const deploy = '{name: deploy, script: {command: sh, args: [-c, "echo $TOKEN"], secrets: [TOKEN]}}';
    const { project, read } = tested(
      {
        w: `steps: [{name: build, script: {command: 'true'}}, ${deploy}]`,
        fix: `steps:
        - {name: look, script: {command: ls, args: [a.txt]}, conditions: [{on_result: pass, next: null}, {on_result: fail, next: fix}]}
        - {name: fix, agent: dev, next: look}`,
      },
      { TOKEN: 'secret-value' },
    );
    const recorded = async (workflow, answers) => {
      const { file, problems } = await project.recordTest((await project.run(workflow, { answers })).run);
      expect(problems).toEqual([]);
      return read(file);
    };
    const ofDeploy = await recorded('w', {});
    expect(ofDeploy).toContain('deploy:');
    expect(ofDeploy).not.toMatch(/build:|secret-value/);
    const calls = [{ tool: 'write_file', args: { path: 'a.txt', content: 'a' } }];
    expect(await recorded('fix', { fix: { calls } })).toMatch(/write_file[^]*look:\n +- exit: 2/);
  },
);
