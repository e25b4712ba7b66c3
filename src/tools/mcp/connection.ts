import {
  type CallToolResult,
  Client,
  type Tool as McpTool,
  ProtocolError,
  ProtocolErrorCode,
  type RequestOptions,
  SdkError,
  SdkErrorCode,
} from '@modelcontextprotocol/client';
import { unlessAborted } from '../../engine/abort.ts';
import type { Service, Workspace } from '../../engine/ports.ts';
import { USER_AUTHORITY } from '../../program/authority.ts';
import { HeddleError, messageOf } from '../../program/errors.ts';
import type { Server, Settings } from '../../program/settings.ts';
import { clip } from '../../program/template.ts';
import { type JsonObject, own } from '../../schema/json.ts';
import { networkFault } from '../fetch.ts';
import { childLink } from './child-link.ts';
import { httpLink } from './http-link.ts';
import { IDENTITY } from './identity.ts';
import type { Link } from './link.ts';

/** In seconds. */
const PATIENCE = { start: 30, call: 600, nonsense: 5 };

export interface Surroundings {
  settings: Settings;
  env: Record<string, string | undefined>;
  workspace: Workspace;
  patience?: Partial<typeof PATIENCE>;
}

/** Each failure names the server, and ends with what it last wrote to stderr. */
export interface Connection {
  list(): Promise<McpTool[]>;
  call(tool: Pick<McpTool, 'name' | 'inputSchema'>, args: JsonObject, signal: AbortSignal): Promise<CallToolResult>;
  isUsable(): boolean;
  close(): Promise<void>;
}

/** The config's author named the server, and one process serves every step. `permits.tools` says who may call it. */
function serviceOf({ command, args, env, secrets, trusted }: Server & { trusted?: boolean }): Service {
  return { argv: [command, ...args], env, secrets, trusted, authority: USER_AUTHORITY };
}

/** Over HTTP the refusal is the body of an error's text. */
function wantsNewerVersion(error: unknown): boolean {
  const code: number = ProtocolErrorCode.UnsupportedProtocolVersion;
  return error instanceof ProtocolError ? error.code === code : messageOf(error).includes(String(code));
}

function whatHappened(error: unknown): string {
  if (error instanceof ProtocolError) return `answered with the error ${error.code}: ${error.message}`;
  if (!(error instanceof SdkError)) return `failed: ${networkFault(error)}`;
  if (error.code === SdkErrorCode.InvalidResult) return `sent an answer that is not valid MCP: ${error.message}`;
  const { timeout } = (error.data ?? {}) as { timeout?: number };
  return timeout === undefined ? `failed: ${error.message}` : `did not answer within ${timeout / 1000} seconds`;
}

export async function openConnection(name: string, surroundings: Surroundings): Promise<Connection> {
  const { settings, env, workspace } = surroundings;
  const patience = { ...PATIENCE, ...surroundings.patience };
  const server = own(settings.mcp_servers, name);
  if (!server) throw new HeddleError('WIRE-006', `The config's "mcp_servers" has no server ${name}.`);
  const missing = server.secrets.find((secret) => !env[secret]);
  if (missing)
    throw new HeddleError('RUN-003', `The MCP server ${name} needs the secret ${missing}. Set that variable.`);

  const newLink = (): Link =>
    'url' in server ? httpLink(server, env) : childLink(serviceOf(server), workspace, patience.nonsense);
  let [link, client] = [newLink(), new Client(IDENTITY)];
  let waiting = 0;
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => (closing ??= link.close());

  // The handshake of 2025 comes first, since some servers of that time exit at any other opening.
  const opening = { timeout: patience.start * 1000 };
  const connected = client.connect(link.transport, opening).catch(async (error: unknown) => {
    if (!wantsNewerVersion(error)) throw error;
    await link.close();
    if (closing) throw error;
    [link, client] = [newLink(), new Client(IDENTITY, { versionNegotiation: { mode: 'auto' } })];
    await client.connect(link.transport, opening);
  });
  connected.catch(() => {});

  function report(what: string): string {
    const sentence = clip(workspace.mask(what), 1000).replace(/(?<![.!?])$/, '.');
    const stderr = link.stderr().trim().slice(-2000);
    return `The MCP server ${name} ${sentence}${stderr && `\nIts last stderr:\n${stderr}`}`;
  }

  async function ask<T>(request: (options: RequestOptions) => Promise<T>, signal?: AbortSignal): Promise<T> {
    waiting++;
    try {
      await (signal ? unlessAborted(connected, signal) : connected);
      // A server reports progress only to a request that listens for it.
      return await request({ signal, timeout: patience.call * 1000, resetTimeoutOnProgress: true, onprogress() {} });
    } catch (error) {
      const what = link.fault() ?? whatHappened(error);
      // An error that the server chose to send says that it is well. After any other, the next call gets a new one.
      const isWell = error instanceof ProtocolError && client.getServerCapabilities() !== undefined;
      if (!isWell && waiting === 1) await close();
      if (!signal?.aborted) throw new HeddleError('RUN-001', report(what));
      const { reason } = signal;
      if (!(reason instanceof HeddleError)) throw reason;
      const message = `${reason.message} ${report('had not answered')}`;
      throw Object.assign(HeddleError.from({ ...reason.failure, message }), { cause: reason });
    } finally {
      waiting--;
    }
  }

  return {
    list: () =>
      ask(async () => {
        if (!client.getServerCapabilities()?.tools) return [];
        return (await client.listTools(undefined, { timeout: patience.start * 1000 })).tools;
      }),
    // Given a tool with no output schema, the SDK checks no result: the engine does, against the pinned one.
    call: (toolDefinition, args, signal) =>
      ask(
        (options) => client.callTool({ name: toolDefinition.name, arguments: args }, { ...options, toolDefinition }),
        signal,
      ),
    isUsable: () => !closing && link.fault() === undefined,
    close,
  };
}
