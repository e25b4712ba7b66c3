import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { NO_PERMITS, narrow, USER_AUTHORITY } from '../program/authority.ts';
import { done, read, rig, scripted } from './agent.fixture.ts';

const skill = (name) => ({ name, description: `${name}-summary`, body: `${name}-body` });
const answers = { '*': [{ text: 'Done.' }] };

async function promptOf(agent) {
  await agent.run();
  const { system, user } = agent.context();
  return [...system, ...user].join('\n');
}

test('the context has its parts in order, and only the summary of a discovered skill', async () => {
  const turn = {
    prompt: 'step-text',
    skills: { inject: [skill('tone')], discover: [skill('tables')] },
    reports: [{ address: 'plan#1', step: 'plan', text: 'report-text' }],
    feedback: ['feedback-text'],
    inputs: [{ name: 'diff', text: 'input-text' }],
  };
  const agent = scripted(answers, { turn });
  writeFileSync(`${agent.root}/AGENTS.md`, 'guide-text');
  const prompt = await promptOf(agent);
  const order =
    'dev-prompt guide-text tone-body tables-summary step-text task-text report-text feedback-text diff input-text';
  expect(prompt).toMatch(new RegExp(order.replaceAll(' ', '[^]*')));
  expect(prompt).not.toContain('tables-body');
});

test('prompt_replace drops the role only where there is a prompt', async () => {
  const step = { promptReplace: true };
  expect(await promptOf(scripted(answers, { step, turn: { prompt: 'Only this.' } }))).not.toContain('dev-prompt');
  expect(await promptOf(scripted(answers, { step }))).toContain('dev-prompt');
});

test('a guide is masked, and reads the same with CRLF and a byte-order mark', async () => {
  const agent = scripted(answers);
  mkdirSync(`${agent.root}/AGENTS.md`);
  writeFileSync(`${agent.root}/CLAUDE.md`, '\ufeffcafé\r\ns3cret\r\n');
  expect(await promptOf(agent)).toContain('"CLAUDE.md">\ncafé\n***\n<');
});

test('a guide is not shown if it links out of the workspace, or if the step may not read it', async () => {
  const denied = scripted(answers, { authority: narrow(USER_AUTHORITY, { permits: NO_PERMITS }) });
  writeFileSync(`${denied.root}/AGENTS.md`, 'guide-text');
  const linked = scripted(answers);
  symlinkSync(`${denied.root}/AGENTS.md`, `${linked.root}/AGENTS.md`);
  expect((await promptOf(denied)) + (await promptOf(linked))).not.toContain('guide-text');
});

test('a resume sends the context as it was recorded', async () => {
  const agent = rig([read('a'), done()], { budget: { tokens: 1500 } });
  writeFileSync(`${agent.root}/AGENTS.md`, 'first');
  await expect(agent.run()).rejects.toThrow('held:budget');
  writeFileSync(`${agent.root}/AGENTS.md`, 'second');
  agent.budget.tokens = Infinity;
  await agent.run();
  expect(agent.requests[1].system).toBe(agent.requests[0].system);
});

test('a continued turn keeps the conversation and adds only what is new', async () => {
  const turn = { prompt: 'step-text', feedback: ['again-text'], inputs: [{ name: 'same', text: 'same-text' }] };
  const first = rig([read('a'), done({}, 'own-report')], { step: { continued: true }, turn });
  const { conversation } = await first.run();
  const reports = [
    { address: 'work#1', step: 'work', text: 'own-report' },
    { address: 'review#1', step: 'review', text: 'new-report' },
  ];
  const inputs = [...turn.inputs, { name: 'draft', text: 'own-report' }];
  const second = rig([done()], { address: 'work#2', turn: { ...turn, conversation, reports, inputs } });
  expect((await second.run()).conversation).toBeUndefined();

  const [before, { system, messages }] = [first.requests[1], second.requests[0]];
  expect([system, messages.slice(0, 3)]).toEqual([before.system, before.messages]);
  expect(messages.slice(3).map(({ role }) => role)).toEqual(['assistant', 'tool', 'user']);
  expect(messages.at(-1).text).toMatch(/new-report[^]*again-text[^]*draft[^]*work#1/);
  expect(messages.at(-1).text).not.toMatch(/dev-prompt|step-text|task-text|same-text|own-report/);
});
