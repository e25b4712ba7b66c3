import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { until } from '../scratch.ts';
import { served } from './page.fixture.ts';

/** A model whose replies the test writes, a piece at a time. */
async function slowModel() {
  const replies = [];
  const server = createServer((request, response) => {
    request.resume();
    replies.push(response.writeHead(200, { 'content-type': 'text/event-stream' }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const say = async (at, delta, finish_reason) => {
    await until(() => replies[at]);
    const usage = finish_reason && { prompt_tokens: 1, completion_tokens: 1 };
    replies[at].write(`data: ${JSON.stringify({ choices: [{ delta, finish_reason }], usage })}\n\n`);
    if (finish_reason) replies[at].end('data: [DONE]\n\n');
  };
  const provider = `{type: openai-compatible, base_url: "http://127.0.0.1:${server.address().port}/v1"}`;
  return { say, config: `model: slow/m\nproviders: {slow: ${provider}}` };
}

test("a model's text shows as it is written, each word once", async () => {
  const { say, config } = await slowModel();
  const files = { '.heddle/config.yaml': config, talk: 'steps: [{name: talk, agent: review}]' };
  const { page, origin, press, sees, reaches } = await served(files, null);
  await page.goto(`${origin}/workflows/talk`);
  await press('Start run');
  await page.locator('.node.running').click();
  await say(0, { content: 'Let me' });
  await sees('Let me');
  const call = { index: 0, id: 'a', type: 'function', function: { name: 'list_files', arguments: '{}' } };
  await say(0, { content: ' look.', tool_calls: [call] }, 'tool_calls');
  await say(1, { content: 'It is' });
  await sees('It is');
  expect(await page.locator('.panel .tab p').allTextContents()).toEqual(['Let me look.', 'It is']);
  await say(1, { content: ' fine.' }, 'stop');
  await reaches('succeeded');
});
