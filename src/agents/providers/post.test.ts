import { getEventListeners, once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { brotliCompressSync, createGzip, deflateSync, gzipSync } from 'node:zlib';
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { nodeDispatcher } from './dispatch.ts';
import { post } from './post.ts';

const KEYS = { authorization: 'Bearer k', 'x-api-key': 'k', 'x-goog-api-key': 'k' };
const nodeFetch = fetch;

async function serve(answer) {
  const seen = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    seen.push({ method, url, headers, body: await text(request) });
    answer(response, url);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, seen, server };
}

function send(url, signal = new AbortController().signal, how = post) {
  const headers = Object.fromEntries(new Headers({ 'content-type': 'application/json', ...KEYS, 'user-agent': 'u' }));
  return how(url, { method: 'POST', headers, body: '"é"', signal });
}

test("requests go through the process's own client, and not through `fetch`", async () => {
  const { url } = await serve((response) => response.end());
  await send(url, undefined, nodeFetch);
  const dispatched = vi.spyOn(nodeDispatcher(), 'dispatch');
  onTestFinished(() => dispatched.mockRestore());
  await send(url);
  expect(dispatched).toHaveBeenCalledExactlyOnceWith(expect.objectContaining({ body: '"é"' }), expect.anything());
});

test('many requests at once do not crowd their signal with listeners', async () => {
  const { url } = await serve((response) => response.end());
  const { signal } = new AbortController();
  const replies = Array.from({ length: 12 }, () => send(url, signal));
  expect(getEventListeners(signal, 'abort')).toHaveLength(1);
  await Promise.all(replies);
});

test('a `fetch` that a program has put in sees every request', async () => {
  const { url, seen } = await serve((response) => response.end());
  vi.stubGlobal('fetch', async () => new Response('stubbed'));
  onTestFinished(() => vi.unstubAllGlobals());
  expect(await (await send(url)).text()).toBe('stubbed');
  expect(seen).toEqual([]);
});

describe.each(["Node's client", 'another fetch'])('with %s', (client) => {
  beforeEach(() => {
    if (client === 'another fetch') vi.stubGlobal('fetch', (...args) => nodeFetch(...args));
    return () => vi.unstubAllGlobals();
  });

  test('the request is the one that `fetch` makes', async () => {
    const { url, seen } = await serve((response) => response.end());
    await (await send(`${url}/a?alt=sse`, undefined, nodeFetch)).text();
    await (await send(`${url}/a?alt=sse`)).text();
    expect(seen[1]).toEqual(seen[0]);
  });

  test('early hints are passed over, and any status line is taken', async () => {
    const { url } = await serve(({ socket }) =>
      socket.end('HTTP/1.1 103 Early\r\n\r\nHTTP/1.1 999 Отказ\r\nA: 1\r\na: 2\r\nContent-Length: 2\r\n\r\nno'),
    );
    const response = await send(url);
    expect([response.status, response.ok, response.headers.get('a')]).toEqual([999, false, '1, 2']);
    expect(await response.text()).toBe('no');
  });

  test.each([
    ['gzip', gzipSync('é')],
    ['deflate', deflateSync('é')],
    ['br', brotliCompressSync('é')],
    ['GZIP, br', brotliCompressSync(gzipSync('é'))],
    ['identity', 'é'],
  ])('a reply in %s is decoded', async (coding, bytes) => {
    const { url } = await serve((response) => response.writeHead(200, { 'content-encoding': coding }).end(bytes));
    expect(await (await send(url)).text()).toBe('é');
  });

  test.each(['identity', 'gzip'])('a reply in %s comes piece by piece, and fails where it is cut', async (coding) => {
    let cut;
    const { url } = await serve((response) => {
      response.writeHead(200, { 'content-encoding': coding });
      cut = () => response.destroy();
      if (coding === 'identity') return response.write('first');
      const gzip = createGzip();
      gzip.pipe(response);
      gzip.write('first', () => gzip.flush());
    });
    const reader = (await send(url)).body.getReader();
    expect(Buffer.from((await reader.read()).value).toString()).toBe('first');
    cut();
    await expect(reader.read()).rejects.toThrow('terminated');
  });

  test('a server that is gone, and an address with a login, are errors', async () => {
    const { url, server, seen } = await serve((response) => response.end());
    await expect(send(url.replace('//', '//me:secret@'))).rejects.toThrow('credentials');
    await once(server.close(), 'close');
    await expect(send(url)).rejects.toMatchObject({ message: 'fetch failed', cause: { code: 'ECONNREFUSED' } });
    expect(seen).toEqual([]);
  });

  test.each(['before', 'within'])('an abort %s the reply gives its reason and hangs up', async (when) => {
    const abort = new AbortController();
    let closed: Promise<unknown>;
    const { url } = await serve((response) => {
      closed = once(response, 'close');
      if (when === 'within') response.write('first');
      else abort.abort(new Error('cancelled'));
    });
    const read = send(url, abort.signal).then((response) => {
      const whole = response.text();
      abort.abort(new Error('cancelled'));
      return whole;
    });
    await expect(read).rejects.toThrow(/cancelled|aborted/);
    await closed;
    await expect(send(url, abort.signal)).rejects.toThrow('cancelled');
  });

  test('a redirect is followed, with the keys only as far as the same server', async () => {
    const other = await serve((response) => response.end('there'));
    const { url, seen } = await serve((response, path) =>
      response.writeHead(307, { location: path === '/' ? '/moved' : other.url }).end('Moved.'),
    );
    expect(await (await send(url)).text()).toBe('there');
    expect(seen[1]).toMatchObject({ method: 'POST', url: '/moved', headers: KEYS, body: '"é"' });
    expect(other.seen).toMatchObject([{ method: 'POST', body: '"é"' }]);
    expect(Object.keys(other.seen[0].headers).filter((name) => name in KEYS)).toEqual([]);
  });

  test('a 303 is followed by a GET, and no redirect for ever or away from HTTP', async () => {
    const { url, seen } = await serve((response, path) =>
      response.writeHead(303, { location: path === '/data' ? 'data:,x' : '/' }).end(),
    );
    await expect(send(url)).rejects.toMatchObject({ cause: { message: 'redirect count exceeded' } });
    expect(seen[1]).toMatchObject({ method: 'GET', body: '' });
    await expect(send(`${url}/data`)).rejects.toMatchObject({ cause: { message: 'invalid redirect' } });
  });
});
