import { expect, onTestFinished, test } from 'vitest';
import { scratch } from '../../../test/scratch.ts';
import { openProject } from '../project.ts';

const TOKEN = 'not-a-real-token';

function opened(w) {
  const deploy = 'steps: [{name: go, script: {command: "true", secrets: [TOKEN]}}]';
  const project = openProject(scratch({ w, deploy }, { TOKEN }).options);
  onTestFinished(() => project.close());
  return project;
}

test("a secret's value that a person types is in no event", async () => {
  const project = opened(`
inputs: [{name: notes, type: 'string[]'}]
outputs: {notes: input.notes, asked: asked}
steps:
  - {name: plan, agent: architect, human_gate: true}
  - {name: asked, ask: What else?}
  - {name: work, agent: review}`);
  const answers = { plan: { text: 'A plan.' }, work: [{ status: 'hold', reason: 'Which?' }, { text: 'Done.' }] };
  const { run, notices } = await project.run('w', { task: `task ${TOKEN}`, inputs: { notes: [TOKEN] }, answers });
  expect(notices.join()).toContain("held a secret's value");
  await project.steer(run, `steered ${TOKEN}`);
  await project.reject(run, { feedback: `rejected ${TOKEN}` });
  await project.approve(run, { feedback: `approved ${TOKEN}` });
  await project.answer(run, `answered ${TOKEN}`);
  const { outputs } = await project.resume(run, { feedback: `resumed ${TOKEN}` });
  expect(outputs).toEqual({ notes: ['***'], asked: 'answered ***' });
  let trace = '';
  for await (const line of project.trace(run)) trace += line;
  for (const word of ['task', 'steered', 'rejected', 'approved', 'resumed']) expect(trace).toContain(`${word} ***`);
  expect(trace).not.toContain(TOKEN);
});

test('nor in a run that starts no command and no agent', async () => {
  const project = opened('inputs: [{name: text}]\noutputs: {text: input.text}\nsteps: [{name: one, decide: "1"}]');
  expect((await project.run('w', { inputs: { text: TOKEN } })).outputs).toEqual({ text: '***' });
});

test('a secret of a file that is run by its path is masked, and kept from the other steps', async () => {
  const echo = `command: sh, args: [-c, 'printf "<$FAR>"']`;
  const far = `outputs: [named, other]
steps: [{name: named, script: {${echo}, secrets: [FAR]}}, {name: other, script: {${echo}}}]`;
  const project = openProject(scratch({ 'flows/far.yaml': far }, { FAR: TOKEN }).options);
  onTestFinished(() => project.close());
  expect((await project.run('flows/far.yaml')).outputs).toEqual({ named: '<***>', other: '<>' });
});
