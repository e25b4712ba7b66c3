import { finished } from 'node:stream/promises';
import type { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { createServer, type Service } from './server.ts';

export async function serveOverStdio(service: Service): Promise<void> {
  let server: Server | undefined;
  const handle = serveStdio(() => (server = createServer(service)));
  const stopWatching = service.menu.watch(() => void server?.sendToolListChanged().catch(() => {}));
  if (process.stdin.isTTY) process.stderr.write('Serving MCP on stdin and stdout. Ctrl-C stops it.\n');
  await finished(process.stdin, { writable: false }).catch(() => {});
  stopWatching();
  await handle.close();
}
