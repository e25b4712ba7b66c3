// GitHub's API on loopback: the emulator, behind a proxy that counts, breaks, and adds what the emulator lacks.
import { createSign, generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { createEmulator } from 'emulate';

export const REPOSITORY = 'owner/app';
const PEOPLE = ['owner', 'writer', 'reader', 'outsider'];
const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
const PEM = privateKey.export({ type: 'pkcs1', format: 'pem' });

function appToken(iss) {
  const now = Math.floor(Date.now() / 1000);
  const parts = [
    { alg: 'RS256', typ: 'JWT' },
    { iss: `${iss}`, iat: now - 60, exp: now + 540 },
  ];
  const signed = parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.');
  return `${signed}.${createSign('RSA-SHA256').update(signed).sign(privateKey, 'base64url')}`;
}

/** `permissions` are those of the job's token. */
export async function serveForge(permissions) {
  const app = (id, slug) => ({
    app_id: id,
    slug,
    name: slug,
    private_key: PEM,
    permissions: { ...permissions, metadata: 'read' },
    installations: [{ installation_id: id, account: 'owner' }],
  });
  const emulator = await createEmulator({
    service: 'github',
    port: 0,
    seed: {
      tokens: Object.fromEntries(PEOPLE.map((login) => [login, { login }])),
      github: {
        users: PEOPLE.map((login) => ({ login })),
        repos: [{ owner: 'owner', name: 'app', auto_init: true }],
        apps: [app(1, 'github-actions'), app(2, 'other')],
      },
    },
  });
  const origin = emulator.url.replace('localhost', '127.0.0.1');
  const send = (token, method, path, body) =>
    fetch(origin + path, {
      method,
      body,
      // A kept connection may time out while a test waits for a command, and be reset on its next use.
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json', connection: 'close' },
    });
  const tokenOf = async (id) =>
    (await (await send(appToken(id), 'POST', `/app/installations/${id}/access_tokens`, '{}')).json()).token;
  const tokens = { actions: await tokenOf(1), bot: await tokenOf(2) };

  const editedComments = new Set();
  const renamings = [];

  const forge = {
    token: tokens.actions,
    /** What jobs have asked, as `METHOD /path`. */
    requests: [],
    dispatches: [],
    /** Each is used once, on the first request that `when` matches. With `arrives`, GitHub carries it out too. */
    faults: [],
    /** The issues whose text GraphQL says was edited. */
    edited: new Set(),
    /** Patterns of the URLs that are left to the emulator, which has no answer to them. */
    lacks: [],
    async call(who, method, path, body) {
      const response = await send(tokens[who] ?? who, method, `/repos/${REPOSITORY}${path}`, JSON.stringify(body));
      if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
      if (method === 'PATCH' && path.includes('/comments/')) editedComments.add(Number(path.split('/').at(-1)));
      if (method === 'PATCH' && body.title) renamings.push({ path, event: 'renamed', created_at: new Date() });
      return response.status === 204 ? undefined : response.json();
    },
    async close() {
      proxy.close().closeAllConnections();
      await emulator.close();
    },
  };

  async function answer({ method, url, headers }, body) {
    const sent = JSON.parse(body || '{}');
    const pass = () => send(headers.authorization.split(' ')[1], method, url, body || undefined);
    if (forge.lacks.some((pattern) => pattern.test(url))) return pass();
    if (url.endsWith('/dispatches')) return forge.dispatches.push(sent) && new Response(null, { status: 204 });
    if (url === '/graphql') {
      const lastEditedAt = forge.edited.has(sent.variables.number) ? new Date().toISOString() : null;
      return Response.json({ data: { repository: { issueOrPullRequest: { lastEditedAt } } } });
    }
    if (url.includes('/events?')) return Response.json(renamings.filter(({ path }) => url.includes(`${path}/`)));
    if (sent.body?.length > 65_536) return Response.json({ message: 'The body is too long.' }, { status: 422 });
    if (/\/issues\/comments\?/.test(url)) {
      const issues = await forge.call('owner', 'GET', '/issues');
      const lists = issues.map(({ number }) => forge.call('owner', 'GET', `/issues/${number}/comments`));
      return Response.json((await Promise.all(lists)).flat());
    }
    const real = await pass();
    if (method !== 'GET' || !url.includes('/comments')) return real;
    // The emulator stamps a new comment twice, and a test edits one sooner than a person could.
    const stamped = (await real.json()).map((comment) => {
      const updated = Date.parse(comment.created_at) + (editedComments.has(comment.id) ? 1000 : 0);
      return { ...comment, updated_at: new Date(updated).toISOString() };
    });
    return Response.json(stamped, real);
  }

  const proxy = http.createServer(async (request, response) => {
    const body = await text(request);
    const line = `${request.method} ${request.url.replace(`/repos/${REPOSITORY}`, '')}`;
    forge.requests.push(line);
    const at = forge.faults.findIndex(({ when }) => when.test(`${line} ${body}`));
    const [fault] = at < 0 ? [] : forge.faults.splice(at, 1);
    const real = !fault || fault.arrives ? await answer(request, body) : undefined;
    await fault?.meanwhile?.();
    const given = fault?.status ? Response.json({ message: fault.message ?? 'A fault.' }, fault) : real;
    if (!given) return void response.destroy();
    const headers = Object.fromEntries(
      [...given.headers].filter(([name]) => !/^(content-length|transfer|connection)/.test(name)),
    );
    if (headers.link) headers.link = headers.link.replaceAll(/http:\/\/[^/]+/g, forge.url);
    response.writeHead(given.status, headers).end(await given.text());
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  forge.url = `http://127.0.0.1:${proxy.address().port}`;
  await forge.call('owner', 'PUT', '/collaborators/writer', { permission: 'push' });
  await forge.call('owner', 'PUT', '/collaborators/reader', { permission: 'pull' });
  return forge;
}
