import { LLMock } from '@copilotkit/aimock';
import { onTestFinished } from 'vitest';

const QUOTA = { status: 429, error: { type: 'insufficient_quota', message: 'You exceeded your current quota.' } };

/** The provider `mock`, on loopback. A reply is `{text, call}`, `'quota'`, or a function that gives one. */
export async function serveReplies(replies) {
  const requests = [];
  const mock = new LLMock({ host: '127.0.0.1', port: 0, logLevel: 'silent' });
  async function response({ model, messages }) {
    const next = replies[requests.push(JSON.stringify([model, messages])) - 1];
    const reply = typeof next === 'function' ? await next() : next;
    if (reply === 'quota') return QUOTA;
    const { text: content = '', call } = reply;
    const usage = { input_tokens: 100, output_tokens: 10 };
    return { content, usage, ...(call && { toolCalls: [{ name: call[0], arguments: JSON.stringify(call[1]) }] }) };
  }
  mock.addFixture({ match: { predicate: () => true }, response });
  await mock.start();
  onTestFinished(() => mock.stop());
  return { requests, providers: { mock: { type: 'openai-compatible', base_url: `${mock.url}/v1` } } };
}
