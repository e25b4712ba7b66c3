import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import type { AddressInfo, Socket } from 'node:net';
import { covers } from '../../program/grants.ts';
import type { Site } from '../site.ts';
import { isClosedPort } from './closed-ports.ts';

/** One command's way to the hosts on its list. */
export interface Proxy {
  /** Where it listens on Linux. */
  socket: string;
  /** Where it listens on macOS, which has no network namespaces. */
  port?: number;
  denied: Set<string>;
  close(): void;
}

/** `ports` are those on 127.0.0.1 that may be reached whatever `hosts` says. */
export async function openProxy(hosts: string[], ports: number[], { env, home }: Site): Promise<Proxy> {
  // The package's own manager keeps one list for a whole process, and each command here has its own.
  const [{ createHttpProxyServer }, { resolveParentProxy }, { createResolvedAddressGuard }] = await Promise.all([
    import('@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js'),
    import('@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js'),
    import('@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js'),
  ]);
  const denied = new Set<string>();
  const guard = createResolvedAddressGuard({ allowedDomains: hosts });
  const setting = (name: string): string => env[name.toUpperCase()] ?? env[name] ?? '';
  const server = createHttpProxyServer({
    filter(port, host) {
      // The web page decides gates. Any listed name may lead to loopback, so its port is closed on all of them.
      if (isClosedPort(home, port)) return false;
      const allowed = covers('net', hosts, host) || (host === '127.0.0.1' && ports.includes(port));
      if (!allowed) denied.add(host);
      return allowed;
    },
    lookupFor: (port) => guard.lookupFor(port),
    parentProxy: resolveParentProxy({
      http: setting('http_proxy'),
      https: setting('https_proxy') || setting('http_proxy'),
      noProxy: setting('no_proxy'),
    }),
  });
  const connections = new Set<Socket>();
  server.on('connection', (connection) => {
    connections.add(connection);
    connection.on('close', () => connections.delete(connection));
  });
  // The path of a socket has to be short, which the run's folder may not be.
  const folder = mkdtempSync('/tmp/heddle-proxy-');
  const socket = `${folder}/socket`;
  await once(process.platform === 'linux' ? server.listen(socket) : server.listen(0, '127.0.0.1'), 'listening');
  return {
    socket,
    port: (server.address() as Partial<AddressInfo>).port,
    denied,
    close() {
      server.close();
      for (const connection of connections) connection.destroy();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
