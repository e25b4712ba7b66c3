import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { failure, permitting, rig, SECRET } from './tools.fixture.ts';

const HTML =
  '<title>T</title><style>p{}</style><h1>Café</h1><script>no()</script>' +
  '<p>See <a href="next">this</a> &amp; more.</p><pre>a\n  b</pre>';

async function site() {
  const seen = [];
  const server = createServer((request, response) => {
    seen.push(`${request.headers.host.split(':')[0]}${request.url}`);
    const { pathname, searchParams } = new URL(request.url, base);
    const send = (type, body, status = 200) => response.writeHead(status, { 'content-type': type }).end(body);
    if (pathname === '/go') response.writeHead(302, { location: searchParams.get('to') ?? '/go' }).end();
    else if (pathname === '/docs/page') send('text/html', HTML);
    else if (pathname === '/latin') send('text/plain; charset=iso-8859-1', Buffer.from('café', 'latin1'));
    else if (pathname === '/long') send('application/json', `"${'x'.repeat(50_000)}${SECRET}"`);
    else if (pathname === '/huge') send('text/plain', Buffer.alloc(17 * 2 ** 20, 'x'));
    else if (pathname === '/image') send('image/png', 'PNG\0');
    else if (pathname === '/drop') request.socket.destroy();
    else if (pathname !== '/hang') send('text/plain', 'No such page', 404);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const base = `http://127.0.0.1:${server.address().port}`;
  const { agent } = rig();
  const authority = permitting({ net: ['127.0.0.1'] });
  const get = (path, args = {}, more = {}) => agent('fetch', { url: base + path, ...args }, { authority, ...more });
  return { base, seen, agent, get };
}

test('HTML comes as text with whole links, unless it is wanted raw', async () => {
  const { get, base } = await site();
  expect(await get('/go?to=/docs/page')).toBe(`Café\n\nSee this [${base}/docs/next] & more.\n\na\n  b`);
  expect(await get('/docs/page', { raw: true })).toBe(HTML);
  expect(await get('/latin')).toBe('café');
});

test('a long page comes in parts, masked', async () => {
  const { get } = await site();
  expect(await get('/long')).toMatch(/Go on with offset: 1, column: 40001\.\]$/);
  expect(await get('/long', { column: 50_001 })).toMatch(/^x(?!hunter)[^x].*"$/);
});

test('no request goes to a host that is not permitted, by a redirect either', async () => {
  const { get, base, seen, agent } = await site();
  expect(await failure(agent('fetch', { url: base }))).toMatch(/^SEC-004 .*allow: \{net: \["127.0.0.1"\]\}/);
  const path = `/go?to=${base.replace('127.0.0.1', 'localhost')}/latin`;
  expect(await failure(get(path))).toMatch(/^SEC-004 .*redirects to .*Reaching localhost/);
  expect(seen).toEqual([`127.0.0.1${path}`]);
  expect(await failure(get('/go?to=data:,text'))).toMatch(/^SEC-004 .*http or https/);
  expect(await failure(agent('fetch', { url: 'not an address' }))).toMatch(/http or https/);
});

test('each way to fail has its own words', async () => {
  const { get } = await site();
  expect(await failure(get('/missing'))).toMatch(/^RUN-001 .*answered 404 Not Found\.\nNo such page/);
  expect(await failure(get('/go'))).toMatch(/redirects more than 10 times/);
  expect(await failure(get('/image'))).toMatch(/is not text \(image\/png\)/);
  expect(await failure(get('/huge'))).toMatch(/larger than 16 MB/);
  expect(await failure(get('/drop'))).toMatch(/Cannot fetch .*other side closed/);
  await expect(get('/hang', {}, { signal: AbortSignal.timeout(20) })).rejects.toThrow(/aborted/);
});
