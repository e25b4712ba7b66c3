import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { USER_AUTHORITY } from '../../program/authority.ts';
import { allowing, byModel, noHostLists, permitting, requesting, scratch, serve } from '../workspace.fixture.ts';

const [LISTED, UNLISTED] = ['127.0.0.2', '127.0.0.3'];

/** Asks one server through the proxy, by a tunnel, and directly, from a child of the shell. */
const CLIENT = `const [host, port] = process.argv.slice(2), http = require('http'), proxy = new URL(process.env.HTTP_PROXY);
  const ask = (options) => new Promise((done) => http.request({ host: proxy.hostname, port: proxy.port, ...options })
    .on('response', (r) => done(r.statusCode)).on('connect', (r) => done(r.statusCode)).on('error', (e) => done(e.code)).end());
  Promise.all([ask({ path: 'http://' + host + ':' + port }), ask({ method: 'CONNECT', path: host + ':' + port }), ask({ host, port })])
    .then((answers) => { console.log(answers.join(' ')); process.exit() })`;

describe.skipIf(noHostLists)('with bubblewrap and socat', () => {
  test.for([
    ["an agent's shell", byModel(allowing({ net: [LISTED] })), `allow: {net: ["${UNLISTED}"]}`],
    [
      'a child of a permitted program',
      permitting({ exec: ['sh'], read: true, net: [LISTED] }),
      `permits: {net: ["${UNLISTED}"]}`,
    ],
  ])('%s reaches the listed host and no other', async ([, authority, line]) => {
    const s = scratch({ files: { 'client.cjs': CLIENT } });
    const [listed, unlisted] = await Promise.all([serve(0, LISTED), serve(0, UNLISTED)]);
    const script = `node client.cjs ${LISTED} ${listed.port}; node client.cjs ${UNLISTED} ${unlisted.port}`;
    const { output, hints } = await s.sh(script, { authority });
    expect(output).toBe('200 200 200\n403 403 ECONNREFUSED\n');
    expect(unlisted.connections).toBe(0);
    expect(hints.join()).toContain(line);
  });

  test("a model's command has no network until it is opened, and is told how", async () => {
    const s = scratch();
    const server = await serve(0, LISTED);
    const request = requesting({ host: LISTED, port: server.port });
    expect((await s.run(request, { authority: byModel() })).hints[0]).toContain(`allow: {net: ["${LISTED}"]}`);
    expect((await s.run(request, { authority: permitting({ exec: true }) })).exit).toBe(1);
    expect(server.connections).toBe(0);
    expect((await s.run(request, { authority: byModel(allowing({ net: true })) })).output).toBe('reached');
  });

  test('a coding agent reaches the port that is served to it, and not the one beside it', async () => {
    const s = scratch({ files: { 'client.cjs': CLIENT } });
    const [served, other] = await Promise.all([serve(0, '127.0.0.1'), serve(0, '127.0.0.1')]);
    const argv = ['sh', '-c', `node client.cjs 127.0.0.1 ${served.port}; node client.cjs 127.0.0.1 ${other.port}`];
    const agent = { hosts: [], login: [], ports: [served.port] };
    const child = await s.open().start({ argv, authority: USER_AUTHORITY, agent });
    expect(await text(child.stdout)).toBe('200 200 200\n403 403 ECONNREFUSED\n');
    await child.exited;
  });
});
