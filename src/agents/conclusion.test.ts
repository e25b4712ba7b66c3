import { expect, test } from 'vitest';
import { validate } from '../schema/validate.ts';
import { done, field, reply, rig } from './agent.fixture.ts';

const needsResult = { verdicts: { options: ['approved', 'rejected', 'true'], required: true } };
const integer = { returns: { type: 'integer' } };
const section = (name, body) => `<!-- section:${name} -->\n${body}\n<!-- /section:${name} -->\n`;
const output = [field('changes'), field('headline', { title: true }), field('notes', { required: false })];

test('a turn that just stops has advanced, and all its text is the report', async () => {
  const agent = rig([reply('First.', ['read_file', {}]), reply('Second s3cret.')]);
  expect(await agent.run()).toEqual({ report: 'First.\n\nSecond ***.', status: 'advance' });
});

test('finalize carries the verdict, the tier and the pin', async () => {
  const args = { result: 'rejected', complexity: 'high', pin: true };
  expect(await rig([done(args)]).run()).toMatchObject(args);
  expect((await rig([done({ result: true })], { turn: needsResult }).run()).result).toBe('true');
});

test('a repair names the fault, and keeps what was right', async () => {
  const agent = rig([done({ result: 'approved', value: 'nine' }), done({ value: 9 })], {
    step: integer,
    turn: needsResult,
  });
  expect(await agent.run()).toMatchObject({ report: 'Done.', result: 'approved', value: 9 });
  expect(agent.requests[1].messages.at(-1).text).toMatch(/value.*integer/);
  expect([agent.usage.agent_turns, agent.warnings.size]).toEqual([1, 0]);
});

test.each([[{ value: 'nine' }], [{}]])(
  'a value that is still bad after one repair fails the step: %j',
  async (args) => {
    const agent = rig([done(args)], { step: integer });
    await expect(agent.run()).rejects.toMatchObject({ failure: { code: 'RUN-002', details: [{ path: '' }] } });
    expect(agent.requests).toHaveLength(2);
  },
);

test.each([[reply('Looks approved to me.')], [done({ result: 'APPROVED?' })], [done('{"result": "appr')]])(
  'silence or a malformed verdict is no verdict: %#',
  async (said) => {
    const agent = rig([said], { turn: needsResult });
    expect((await agent.run()).result).toBeUndefined();
    expect(agent.requests).toHaveLength(2);
    expect([...agent.warnings].join()).toContain('approved, rejected');
  },
);

test('a question owes no value, and an unknown status never advances', async () => {
  const asking = rig([done({ status: 'hold', reason: 'Which?' }, '')], { step: integer, turn: needsResult });
  expect(await asking.run()).toEqual({ status: 'hold', reason: 'Which?', report: 'Which?' });
  expect((await rig([done({ status: 'stop' })]).run()).status).toBe('hold');
});

test('a repair supplies the missing section, and the report is rendered from both', async () => {
  const agent = rig([done({}, `Chatter.${section('changes', 'Many.')}`), done({}, section('headline', 'Fixed'))], {
    step: { output },
  });
  expect(await agent.run()).toMatchObject({
    report: '# Fixed\n\n## Changes\n\nMany.',
    fields: { headline: 'Fixed', changes: 'Many.' },
  });
  expect(agent.requests[0].messages[0].text).toContain('<!-- section:notes -->');
  expect(agent.requests[1].messages.at(-1).text).toContain('"headline"');
});

test('after a failed repair the complete sections are kept, with a warning', async () => {
  const agent = rig([done({}, section('changes', 'Many.'))], { step: { output } });
  expect(await agent.run()).toMatchObject({ status: 'advance', fields: { changes: 'Many.' } });
  expect([...agent.warnings]).toEqual([expect.stringContaining('"headline"')]);
});

test('a truncated turn keeps what is complete, makes none of its last calls and gets no repair', async () => {
  const text = `${section('headline', 'Fixed')}<!-- section:changes -->\nHalf a sen`;
  const agent = rig([{ ...reply(text, ['write_file', {}]), finish: 'length' }], { step: { output, ...integer } });
  expect(await agent.run()).toEqual({ status: 'truncated', report: '# Fixed', fields: { headline: 'Fixed' } });
  expect([agent.requests.length, agent.performed]).toEqual([1, []]);
});

test('a filtered reply is an error and not a verdict', async () => {
  await expect(rig([{ ...done(), finish: 'refusal' }]).run()).rejects.toMatchObject({ code: 'RUN-010' });
});

test("finalize's schema keeps the references of a recursive type", async () => {
  const properties = { const: { $ref: '#/$defs/Name' }, kids: { type: 'array', items: { $ref: '#' } } };
  const returns = { type: 'object', properties, $defs: { Name: { type: 'string' } } };
  const agent = rig([done({ value: {} })], { step: { returns } });
  await agent.run();
  const { input } = agent.requests[0].tools.at(-1);
  expect(validate(input, { value: { kids: [{ const: 'a' }] } })).toEqual([]);
  expect(validate(input, { value: { kids: [{ const: 1 }] } })).toMatchObject([{ path: '/value/kids/0/const' }]);
});
