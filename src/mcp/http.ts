import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer as createHttpServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { localhostHostValidation, localhostOriginValidation, toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { sha256 } from '../program/digest.ts';
import { HeddleError, messageOf } from '../program/errors.ts';
import { createServer, type Service } from './server.ts';

const LOOPBACK = '127.0.0.1';
const SHORTEST_TOKEN = 16;

function bears({ headers }: IncomingMessage, token: string): boolean {
  const given = /^Bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1] ?? '';
  return timingSafeEqual(Buffer.from(sha256(given)), Buffer.from(sha256(token)));
}

export async function serveOverHttp(service: Service, port: number): Promise<void> {
  const chosen = process.env.HEDDLE_MCP_TOKEN;
  if (chosen && chosen.length < SHORTEST_TOKEN) {
    throw new HeddleError(
      'RUN-011',
      `HEDDLE_MCP_TOKEN needs ${SHORTEST_TOKEN} characters at least. Unset it to get one.`,
    );
  }
  const token = chosen || randomBytes(24).toString('base64url');
  const handler = createMcpHandler(() => createServer(service));
  const handle = toNodeHandler(handler);
  // A web page can reach loopback too, under its own origin or a name that it points here.
  const guards = [localhostHostValidation(), localhostOriginValidation()];
  const server = createHttpServer((request, response) => {
    if (!guards.every((admits) => admits(request, response))) return;
    if (bears(request, token)) return void handle(request, response);
    response.writeHead(401, { 'content-type': 'text/plain', 'www-authenticate': 'Bearer' });
    response.end('Send the header "Authorization: Bearer TOKEN", with the token of "heddle mcp --http".\n');
  });
  try {
    await once(server.listen(port, LOOPBACK), 'listening');
  } catch (error) {
    throw new HeddleError('RUN-011', `Cannot serve on port ${port}: ${messageOf(error)}. Choose another with --port.`);
  }
  const url = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/mcp`;
  process.stderr.write(`Serving MCP at ${url}\nAuthorization: Bearer ${chosen ? '$HEDDLE_MCP_TOKEN' : token}\n`);
  service.menu.watch(() => handler.notify.toolsChanged());
  await once(server, 'close');
}
