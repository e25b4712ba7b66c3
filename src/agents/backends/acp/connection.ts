import {
  type AnyMessage,
  client,
  type InitializeResponse,
  type NewSessionResponse,
  PROTOCOL_VERSION,
  type PromptResponse,
  RequestError,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
  type SessionUpdate,
  type Stream,
  type ToolCallUpdate,
} from '@agentclientprotocol/sdk/unstable';
import type { JSONRPCMessage } from '@modelcontextprotocol/client';
import { isObject, type Json, type JsonObject } from '../../../schema/json.ts';
import { IDENTITY } from '../../../tools/mcp/identity.ts';
import type { Link } from '../../../tools/mcp/link.ts';
import type { ToolServer } from './tool-server.ts';

const LOGIN_REQUIRED = RequestError.authRequired().code;
/** Best first. A refusal is one of them, since `cancelled` would tell the agent that its whole turn is over. */
const CHOICES = ['allow_once', 'allow_always', 'reject_once', 'reject_always'];

export interface Opening {
  cwd: string;
  tools: ToolServer['entry'];
  meta?: JsonObject;
  mode?: string;
  /** The method of logging in to try, if the agent finds no login. */
  login?: string;
  /** The session to go on with, if the agent still has it. */
  earlier?: string;
  onUpdate(update: SessionUpdate): void;
  onAsked(call: ToolCallUpdate): void;
}

export interface Connection {
  session: string;
  /** The agent remembers the earlier session. */
  isLoaded: boolean;
  prompt(text: string): Promise<PromptResponse>;
  cancel(): void;
}

export function needsLogin(error: unknown): boolean {
  return error instanceof RequestError && error.code === LOGIN_REQUIRED;
}

/** Unlike MCP, ACP has results that are `null`. The SDK checks the rest. */
export function parseMessage(line: string): JSONRPCMessage | undefined {
  try {
    const message = JSON.parse(line) as Json;
    return isObject(message) && message.jsonrpc === '2.0' ? (message as JSONRPCMessage) : undefined;
  } catch {
    return undefined;
  }
}

function streamOf({ transport }: Link): Stream {
  return {
    readable: new ReadableStream<AnyMessage>({
      start(controller) {
        transport.onmessage = (message) => controller.enqueue(message as AnyMessage);
        transport.onclose = () => controller.error(new Error('The agent has gone.'));
      },
    }),
    writable: new WritableStream({ write: (message) => transport.send(message as JSONRPCMessage) }),
  };
}

/** Nobody is there to ask, and the sandbox refuses what the step may not do. */
function permit({ options }: RequestPermissionRequest): RequestPermissionResponse {
  const [option] = CHOICES.flatMap((choice) => options.filter(({ kind }) => kind === choice));
  return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
}

/** Starts the agent and opens a session. It is offered no files and no terminal, so all that it does is sandboxed. */
export async function connect(link: Link, opening: Opening): Promise<Connection> {
  const { earlier, login, mode } = opening;
  const stream = streamOf(link);
  await link.transport.start();
  let [prompted, cancelled] = [false, false];
  const { agent } = client({ name: IDENTITY.name })
    .onRequest('session/request_permission', ({ params }) => {
      if (cancelled) return { outcome: { outcome: 'cancelled' } };
      opening.onAsked(params.toolCall);
      return permit(params);
    })
    // A session that is loaded tells its whole past first.
    .onNotification('session/update', ({ params }) => (prompted ? opening.onUpdate(params.update) : undefined))
    .connect(stream);
  // An agent would otherwise put its notices in the text of its report.
  const clientCapabilities = { session: { notices: {} } };
  const greeting = { protocolVersion: PROTOCOL_VERSION, clientInfo: IDENTITY, clientCapabilities };
  const { protocolVersion, agentCapabilities: can } = await agent.request<InitializeResponse>('initialize', greeting);
  if (protocolVersion !== PROTOCOL_VERSION) throw new Error(`It does not speak version ${PROTOCOL_VERSION} of ACP.`);
  const setting = { cwd: opening.cwd, mcpServers: [opening.tools], _meta: opening.meta };

  async function open(): Promise<[id: string, isLoaded: boolean]> {
    const method = can?.sessionCapabilities?.resume ? 'session/resume' : can?.loadSession && 'session/load';
    try {
      if (earlier && method) {
        await agent.request(method, { ...setting, sessionId: earlier });
        return [earlier, true];
      }
    } catch (error) {
      if (!(error instanceof RequestError) || needsLogin(error)) throw error;
    }
    const { sessionId } = await agent.request<NewSessionResponse>('session/new', setting);
    if (typeof sessionId !== 'string') throw new Error('It opened a session that has no id.');
    return [sessionId, false];
  }

  const [sessionId, isLoaded] = await open().catch(async (error: unknown) => {
    if (!login || !needsLogin(error)) throw error;
    await agent.request('authenticate', { methodId: login });
    return open();
  });
  if (mode) await agent.request('session/set_mode', { sessionId, modeId: mode }).catch(() => {});
  return {
    session: sessionId,
    isLoaded,
    prompt(text) {
      [prompted, cancelled] = [true, false];
      return agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] });
    },
    cancel() {
      cancelled = true;
      void agent.notify('session/cancel', { sessionId }).catch(() => {});
    },
  };
}
