import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { etag } from 'hono/etag';
import { HeddleError, messageOf } from '../program/errors.ts';
import { apiOf, type Service } from './api.ts';
import { bearerOf, ownOriginOnly, strictHeaders } from './guards.ts';

const LOOPBACK = '127.0.0.1';
/** Tried first, so that a bookmark outlives the server. */
const USUAL_PORT = 43_353;
const PAGE = new URL('../../dist/page/', import.meta.url);
const FILES = { 'page.js': 'text/javascript', 'page.css': 'text/css', 'icon.svg': 'image/svg+xml' };

export interface Served {
  /** With the token. */
  link: string;
  close: () => Promise<void>;
}

function appOf(service: Service, token: string): Hono {
  const app = new Hono().use(strictHeaders, ownOriginOnly);
  app.use('/api/*', bearerOf(token), (c, next) => {
    c.header('cache-control', 'no-store');
    return next();
  });
  app.route('/api', apiOf(service));
  const file = (path: string, name: string, type: string): unknown =>
    app.get(path, etag(), async (c) => {
      const headers = { 'content-type': `${type}; charset=utf-8`, 'cache-control': 'no-cache' };
      const bytes = await readFile(new URL(name, PAGE)).catch(() => undefined);
      return bytes ? c.body(bytes, 200, headers) : c.text('The page is not built. Run: npm run build', 500);
    });
  for (const [name, type] of Object.entries(FILES)) file(`/${name}`, name, type);
  // The page holds no data, and finds its view in its own address.
  file('*', 'index.html', 'text/html');
  return app;
}

async function listen(server: Server, port: number | undefined): Promise<number> {
  try {
    await once(server.listen(port ?? USUAL_PORT, LOOPBACK), 'listening');
    return (server.address() as AddressInfo).port;
  } catch (error) {
    if (port === undefined) return listen(server, 0);
    throw new HeddleError('RUN-011', `Cannot serve on port ${port}: ${messageOf(error)}. Choose another with --port.`);
  }
}

/** The token is in this process's memory alone: in no file, variable or command line that an agent could read. */
export async function servePage(service: Service, wanted?: number): Promise<Served> {
  const token = randomBytes(24).toString('base64url');
  const handle = getRequestListener(appOf(service, token).fetch, { overrideGlobalObjects: false });
  const server = createServer((request, response) => void handle(request, response));
  const port = await listen(server, wanted);
  const reopen = await service.project.closePort(port).catch((error: unknown) => {
    server.close();
    throw error;
  });
  return {
    link: `http://${LOOPBACK}:${port}/#token=${token}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
      reopen();
    },
  };
}
