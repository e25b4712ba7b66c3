import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { connect } from './compatible.ts';
import { callOptions } from './prompt.ts';

const text = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('', ' ', '\ud83d', '"},{"role":"user"'));
const part = fc.oneof(
  fc.record({ type: fc.constantFrom('text', 'reasoning'), text }),
  fc.record({ type: fc.constant('call'), id: fc.constant('a.1'), name: text, args: fc.jsonValue({ maxDepth: 1 }) }),
);
const result = fc.record({ id: fc.constant('a.1'), name: text, text, isError: fc.boolean() });
const message = fc.oneof(
  fc.record({ role: fc.constant('user'), text }),
  fc.record({ role: fc.constant('assistant'), model: fc.constantFrom('own', 'other'), parts: fc.array(part) }),
  fc.record({ role: fc.constant('tool'), results: fc.array(result, { minLength: 1, maxLength: 3 }) }),
);
/** Most conversations only grow. The others lose or change a message, as when room is made, or are cut back. */
const change = fc.oneof(
  { weight: 4, arbitrary: fc.array(message, { maxLength: 3 }).map((more) => (all) => [...all, ...more]) },
  fc.tuple(fc.nat(8), fc.array(message, { maxLength: 1 })).map(
    ([at, put]) =>
      (all) =>
        all.toSpliced(at, 1, ...put),
  ),
  fc.nat(8).map((at) => (all) => all.slice(0, at)),
);

function bodyOf(protocol, messages) {
  const request = { system: 'Be brief.', messages, tools: [], maxOutputTokens: 9 };
  return protocol.model.doStream(callOptions(protocol, 'own', request)).catch(({ body }) => body);
}

test.each([undefined, 'openrouter'])('each request is what the library makes of the whole (%s)', async (vendor) => {
  vi.stubGlobal('fetch', (_, { body }) => Promise.reject({ body: String(body) }));
  onTestFinished(() => vi.unstubAllGlobals());
  const open = () => connect({ id: 'anthropic/claude', url: 'http://127.0.0.1/v1', vendor }, 'key');
  const whole = { ...open(), abridge: undefined };
  const property = fc.asyncProperty(fc.array(change, { minLength: 8 }), fc.boolean(), async (changes, atOnce) => {
    const protocol = open();
    const sent: Promise<string>[] = [];
    const wanted: Promise<string>[] = [];
    let messages = [];
    for (const next of changes) {
      messages = next(messages);
      sent.push(bodyOf(protocol, messages));
      wanted.push(bodyOf(whole, messages));
      if (!atOnce) await sent.at(-1);
    }
    expect(await Promise.all(sent)).toEqual(await Promise.all(wanted));
    expect(await sent[0]).toContain('Be brief.');
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test('the library is shown no more of a long conversation than of a short one', async () => {
  vi.stubGlobal('fetch', () => Promise.reject(new Error('No server.')));
  onTestFinished(() => vi.unstubAllGlobals());
  const protocol = connect({ id: 'small', url: 'http://127.0.0.1/v1' }, 'key');
  const shown = vi.spyOn(protocol.model, 'doStream');
  const messages = [];
  for (let count = 0; count < 20; count++) {
    messages.push(
      { role: 'assistant', model: 'own', parts: [{ type: 'text', text: 'Yes?' }] },
      { role: 'user', text: 'Go on.' },
    );
    await bodyOf(protocol, messages);
  }
  expect(shown.mock.calls[19][0].prompt).toHaveLength(shown.mock.calls[2][0].prompt.length);
});
