import { expect, test } from 'vitest';
import { wire } from './wire.fixture.ts';

const NAME = 'openrouter/vendor/thinker';
const claude = { type: 'reasoning.text', format: 'anthropic-claude-v1', index: 0 };
const summary = { type: 'reasoning.summary', format: 'openai-responses-v1', index: 0 };
const sealed = (data) => ({ type: 'reasoning.encrypted', format: 'openai-responses-v1', index: 0, id: data, data });
const signed = [
  { ...claude, text: 'Let ', signature: '' },
  { ...claude, text: 'me.' },
  { ...claude, signature: 'one', text: null },
];
const whole = { ...claude, text: 'Let me.', signature: 'one' };

/** The assistant's message in the request that follows a reply with these pieces. */
async function sentBack(pieces, { served = 'vendor/thinker', writer = NAME } = {}) {
  const chunks = pieces.map((piece) => ({ model: served, choices: [{ delta: { reasoning_details: [piece] } }] }));
  const opening = chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join('');
  const toolCalls = ['a', 'b'].map((id) => ({ id, name: 'read_file', arguments: '{}' }));
  const { call, sent } = await wire(NAME, [{ response: { toolCalls } }, { response: { content: 'Done.' } }], {
    edit: (body) => opening + body.replaceAll('vendor/thinker', served),
  });
  const parts = JSON.parse(JSON.stringify((await call()).parts));
  const results = toolCalls.map(({ id, name }) => ({ id, name, text: 'Read.', isError: false }));
  const reply = { role: 'assistant', model: writer, parts };
  await call({ messages: [{ role: 'user', text: 'Hello.' }, reply, { role: 'tool', results }] });
  return sent[1].body.messages[2];
}

test.each([
  ['a signed block goes back whole', signed, [whole]],
  ['two stay apart, though they have one index', [...signed, ...signed], [whole, whole]],
  ['one that was cut off before its signature is left out', [...signed, { ...claude, text: 'And' }], [whole]],
  [
    'summaries are joined, and encrypted blocks never',
    [{ ...summary, summary: 'In ' }, { ...summary, summary: 'short.' }, sealed('x'), sealed('y')],
    [{ ...summary, summary: 'In short.' }, sealed('x'), sealed('y')],
  ],
  ['plain words are not sent twice', [{ type: 'reasoning.text', format: 'unknown', text: 'Hmm.' }, null], undefined],
])('%s', async (_, pieces, details) => {
  const { role, reasoning_details, tool_calls } = await sentBack(pieces);
  expect([role, reasoning_details]).toEqual(['assistant', details]);
  expect(tool_calls.map(Object.keys)).toEqual(Array(2).fill(['id', 'type', 'function']));
});

test.each([{ writer: 'openrouter/vendor/other' }, { served: 'anthropic/claude-opus-5.5' }])(
  'none go to a model that did not write them, or would refuse them after a change: %o',
  async (options) => {
    expect(await sentBack(signed, options)).not.toHaveProperty('reasoning_details');
  },
);
