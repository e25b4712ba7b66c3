import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import type { McpServerStdio } from '@agentclientprotocol/sdk/unstable';
import { Server, type Tool } from '@modelcontextprotocol/server';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import type { Json } from '../../../schema/json.ts';
import { IDENTITY } from '../../../tools/mcp/identity.ts';
import type { ToolDefinition, ToolResult } from '../../model.ts';

export type Answer = Pick<ToolResult, 'text' | 'isError'>;

export interface ToolServer {
  port: number;
  /** How the agent reaches it. */
  entry: McpServerStdio;
  close(): void;
}

/** Every ACP agent can start a stdio server, while HTTP is optional. This one only passes bytes on. */
const RELAY = `const socket = require('net').connect(process.env.PORT, '127.0.0.1');
socket.write(process.env.PASS);
process.stdin.pipe(socket).on('close', () => process.exit()).pipe(process.stdout);`.replaceAll('\n', ' ');

/** Serves a step's tools over MCP, on loopback, to whoever begins with the pass. */
export async function serveTools(
  tools: ToolDefinition[],
  call: (name: string, args: Json) => Promise<Answer>,
): Promise<ToolServer> {
  const pass = Buffer.from(randomBytes(24).toString('hex'));
  const sockets = new Set<Socket>();

  function createMcpServer(): Server {
    const server = new Server(IDENTITY, { capabilities: { tools: {} } });
    server.setRequestHandler('tools/list', () => ({
      tools: tools.map(({ name, description, input }) => ({ name, description, inputSchema: input }) as Tool),
    }));
    server.setRequestHandler('tools/call', async ({ params }) => {
      const { text, isError } = await call(params.name, (params.arguments ?? {}) as Json);
      return { content: [{ type: 'text', text }], isError };
    });
    return server;
  }

  function admit(socket: Socket): void {
    const given = socket.read(pass.length) as Buffer | null;
    if (given === null) return void socket.once('readable', () => admit(socket));
    if (given.length !== pass.length || !timingSafeEqual(given, pass)) return void socket.destroy();
    serveStdio(createMcpServer, { transport: new StdioServerTransport(socket, socket) });
  }

  const listener = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    socket.on('error', () => {}).on('close', () => sockets.delete(socket));
    admit(socket);
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const { port } = listener.address() as AddressInfo;
  const env = Object.entries({ PORT: port, PASS: pass }).map(([name, value]) => ({ name, value: String(value) }));
  return {
    port,
    entry: { name: 'heddle', command: process.execPath, args: ['--input-type=commonjs', '-e', RELAY], env },
    close() {
      listener.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
