import { setTimeout as sleep } from 'node:timers/promises';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import type { McpServer } from '../../program/settings.ts';
import type { Link } from './link.ts';

const FAREWELL_MS = 1000;

export function httpLink(server: Extract<McpServer, { url: string }>, env: Record<string, string | undefined>): Link {
  const withSecrets = (value: string): string =>
    value.replace(
      /\{\{\s*secrets\.(\w+)\s*\}\}/g,
      (whole, name) => (server.secrets.includes(name) && env[name]) || whole,
    );
  const headers = Object.fromEntries(Object.entries(server.headers).map(([name, value]) => [name, withSecrets(value)]));
  const transport = new StreamableHTTPClientTransport(new URL(server.url), { requestInit: { headers } });
  return {
    transport,
    fault: () => undefined,
    stderr: () => '',
    async close(): Promise<void> {
      await Promise.race([transport.terminateSession().catch(() => {}), sleep(FAREWELL_MS, undefined, { ref: false })]);
      await transport.close();
    },
  };
}
