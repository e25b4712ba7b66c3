import { once, setMaxListeners } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { LLMock } from '@copilotkit/aimock';
import { onTestFinished } from 'vitest';
import { DEFAULT_SETTINGS } from '../../program/settings.ts';
import { openModel } from './models.ts';

// aimock adds a listener for each chunk of a stream that it is to cut.
setMaxListeners(100);

export const KEY = 'made-up-key';

const TOOL = {
  name: 'read_file',
  description: 'Reads.',
  input: { type: 'object', properties: { path: { type: 'string' } } },
};

/**
 * A model whose server is aimock, which gives `fixtures` in turn. A relay between them keeps the requests as they were
 * sent, and lets `edit` change the replies, for what aimock cannot say.
 */
export async function wire(name: string, fixtures, { edit = (body) => body, prices = {} } = {}) {
  const mock = new LLMock({ host: '127.0.0.1', port: 0, logLevel: 'silent' });
  const sent = [];
  mock.addFixtures(fixtures.map((one, index) => ({ match: { predicate: () => sent.length === index + 1 }, ...one })));
  await mock.start();
  const relay = createServer(async (request, response) => {
    const body = await text(request);
    sent.push({ headers: request.headers, body: JSON.parse(body) });
    const reply = await fetch(mock.url + request.url, {
      method: 'POST',
      body,
      headers: { 'content-type': 'application/json' },
    });
    response.writeHead(reply.status, {
      'content-type': reply.headers.get('content-type'),
      'retry-after': reply.headers.get('retry-after') ?? '',
    });
    if (!fixtures[sent.length - 1].truncateAfterChunks) return response.end(edit(await reply.text()));
    try {
      for await (const chunk of reply.body) response.write(chunk);
    } catch {
      response.destroy();
    }
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(async () => {
    relay.close().closeAllConnections();
    await mock.stop();
  });
  const [owner] = name.split('/');
  const type = ['anthropic', 'openai', 'google'].includes(owner) ? owner : 'openai-compatible';
  const base_url = `http://127.0.0.1:${relay.address().port}/${type === 'google' ? 'v1beta' : 'v1'}`;
  const providers = { [owner]: { type, base_url, api_key_env: 'KEY' } };
  const model = await openModel(name, { ...DEFAULT_SETTINGS, providers, prices }, { KEY });
  const streamed = [];
  const call = (request = {}) =>
    model.call({
      system: 'Be brief.',
      messages: [{ role: 'user', text: 'Hello.' }],
      tools: [TOOL],
      maxOutputTokens: 8000,
      signal: new AbortController().signal,
      onText: (piece) => streamed.push(piece),
      ...request,
    });
  return { model, call, sent, streamed };
}
