import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

const flat = (tool) =>
  tool.type === 'namespace' ? tool.tools.map((inner) => ({ ...inner, name: `${tool.name}.${inner.name}` })) : tool;

/** Codex groups an MCP server's tools in a namespace, which the mock does not know. This spells it `GROUP.TOOL`. */
export async function withNamespaces(url) {
  async function pass(request, response) {
    const body = await json(request);
    const left = new AbortController();
    response.on('close', () => left.abort());
    const answer = await fetch(url + request.url, {
      method: 'POST',
      signal: left.signal,
      body: JSON.stringify({ ...body, tools: body.tools.flatMap(flat) }),
    });
    const text = (await answer.text()).replaceAll(/"name":"(\w+)\.(\w+)"/g, '"namespace":"$1","name":"$2"');
    response.writeHead(answer.status, { 'content-type': answer.headers.get('content-type') }).end(text);
  }
  // 426 sends Codex from WebSocket to plain HTTP.
  const server = createServer((request, response) =>
    request.method === 'POST' ? pass(request, response).catch(() => response.destroy()) : response.writeHead(426).end(),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/v1`;
}
