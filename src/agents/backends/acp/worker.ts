import { setTimeout as sleep } from 'node:timers/promises';
import type { PromptResponse, SessionUpdate } from '@agentclientprotocol/sdk/unstable';
import { unlessAborted } from '../../../engine/abort.ts';
import type { Scope, Service } from '../../../engine/ports.ts';
import type { Json } from '../../../schema/json.ts';
import { childLink } from '../../../tools/mcp/child-link.ts';
import type { Link } from '../../../tools/mcp/link.ts';
import type { ToolDefinition } from '../../model.ts';
import { type Connection, connect, type Opening, parseMessage } from './connection.ts';
import type { Meter } from './meter.ts';
import { Notes } from './notes.ts';
import type { Answered } from './retelling.ts';
import { Switchboard } from './switchboard.ts';
import { serveTools, type ToolServer } from './tool-server.ts';

/** In seconds. `call` is under the minute after which some agents give a call up and work on without it. */
export const PATIENCE = { start: 120, silence: 900, tool: 3600, call: 50, cancel: 15, nonsense: 5 };
const POLL_MS = 25;

export interface Post {
  scope: Scope;
  service: Service & Required<Pick<Service, 'agent'>>;
  tools: ToolDefinition[];
  opening: Pick<Opening, 'meta' | 'mode' | 'login' | 'earlier'>;
  watched: boolean;
  meter: Meter;
  reportsCost: boolean;
  patience: typeof PATIENCE;
}

function within<T>(seconds: number, what: string, work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`It did not ${what} within ${seconds} seconds.`)), seconds * 1000);
    void unlessAborted(work, signal)
      .then(resolve, reject)
      .then(() => clearTimeout(timer));
  });
}

/** One process of a coding agent, with one session. */
export class Worker {
  readonly notes: Notes;
  readonly board = new Switchboard();
  link: Link | undefined;
  isClosed = false;
  /** The prompt that it is working on, and how the last one ended. */
  private working: Promise<void> | undefined;
  private ending: { response: PromptResponse } | { error: unknown } | undefined;
  private stopping: Promise<void> | undefined;
  private keptWaiting: NodeJS.Timeout | undefined;
  private server: ToolServer | undefined;
  private connection: Connection | undefined;
  private readonly post: Post;

  constructor(post: Post) {
    this.post = post;
    this.notes = new Notes(
      (text) => post.scope.workspace.mask(text),
      post.tools.map(({ name }) => name),
    );
  }

  async start(): Promise<Pick<Connection, 'session' | 'isLoaded'>> {
    const { scope, service, tools, opening, patience } = this.post;
    const { workspace, signal } = scope;
    const mask = (_: string, value: Json): Json => (typeof value === 'string' ? workspace.mask(value) : value);
    // The agent has its provider's key, so whatever it sends may hold that.
    this.server = await serveTools(tools, (name, args) =>
      this.board.receive(name, JSON.parse(JSON.stringify(args, mask))),
    );
    const served = { ...service, agent: { ...service.agent, ports: [this.server.port] } };
    this.link = childLink(served, workspace, patience.nonsense, parseMessage);
    const connecting = connect(this.link, {
      ...opening,
      cwd: workspace.root,
      tools: this.server.entry,
      onUpdate: (update) => this.hear(update),
      onAsked: (call) => this.notes.expect(call),
    });
    this.connection = await within(patience.start, 'open a session', connecting, signal);
    return this.connection;
  }

  /** `size` is that of the whole conversation, in tokens. */
  prompt(text: string, answered: Answered[], size: number): void {
    const { meter, reportsCost } = this.post;
    this.board.begin(answered);
    this.notes.begin();
    [this.ending, this.stopping] = [undefined, undefined];
    this.working = (this.connection as Connection)
      .prompt(text)
      .then(
        (response) => ({ response }),
        (error: unknown) => ({ error }),
      )
      .then(async (ending) => {
        // Updates that came before the answer may still be on their way through the SDK.
        await sleep(0);
        const response = 'response' in ending ? ending.response : undefined;
        const costFollows = reportsCost && response?.stopReason === 'cancelled';
        if (response || this.notes.active) meter.settle(response?.usage, size, costFollows);
        [this.ending, this.working] = [ending, undefined];
      });
  }

  /** Gives the results to the calls that wait for them. False if none waits any more. */
  answer(answered: Answered[]): boolean {
    clearTimeout(this.keptWaiting);
    if (!this.working || this.stopping) return false;
    this.board.answer(answered);
    return true;
  }

  /** Ends the prompt that it is working on, and keeps the session. An agent that does not stop is ended. */
  interrupt(): Promise<void> {
    clearTimeout(this.keptWaiting);
    if (!this.working) return Promise.resolve();
    if (this.stopping) return this.stopping;
    this.connection?.cancel();
    const { patience, scope } = this.post;
    this.stopping = within(patience.cancel, 'stop', this.working, scope.signal).catch(() => this.close());
    this.board.pause();
    return this.stopping;
  }

  /** Waits until it has stopped, has called one of Heddle's tools, or had to be paused. */
  async watch(): Promise<PromptResponse['stopReason'] | 'calling' | 'paused'> {
    const { scope, watched, patience } = this.post;
    const { notes, board } = this;
    const { limits } = scope.program.settings;
    for (notes.heardAt = Date.now(); !this.ending; ) {
      const hadCalls = board.hasCalls;
      // One more round lets the calls that were made together be run together.
      await unlessAborted(Promise.race([this.working, sleep(POLL_MS)]), scope.signal);
      if (this.ending) break;
      if (hadCalls) {
        this.keptWaiting = setTimeout(() => void this.interrupt(), patience.call * 1000);
        return 'calling';
      }
      const isSteered = watched && scope.isSteered() && !board.hasCalls && !board.finalize && !notes.isUsingTool;
      if (isSteered || notes.callCount > limits.max_calls_per_turn) {
        await this.interrupt();
        return 'paused';
      }
      if (notes.text.length > limits.max_output_mb * 2 ** 20) {
        throw new Error(`It wrote more than ${limits.max_output_mb} MB of text (limits.max_output_mb).`);
      }
      const seconds = notes.isUsingTool ? patience.tool : patience.silence;
      if (Date.now() - notes.heardAt > seconds * 1000)
        throw new Error(`It gave no sign of life for ${seconds} seconds.`);
    }
    if ('error' in this.ending) throw this.ending.error;
    if (notes.broken) throw new Error(`Its turn ended in an error: ${notes.take(false).text.trim().slice(-800)}`);
    return this.ending.response?.stopReason;
  }

  /** Never rejects, and leaves no process behind. */
  async close(): Promise<void> {
    clearTimeout(this.keptWaiting);
    this.isClosed = true;
    await this.link?.close();
    this.server?.close();
    await this.working;
    const violation = this.link?.violation?.();
    if (violation) this.post.scope.warn(`SEC-004: ${violation}`);
  }

  private hear(update: SessionUpdate): void {
    const { scope, watched, meter } = this.post;
    if (update.sessionUpdate === 'usage_update') meter.note(update);
    const text = this.notes.add(update);
    if (text && watched) scope.stream(scope.workspace.mask(text));
  }
}
