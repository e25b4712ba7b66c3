import type { SessionUpdate, ToolCallUpdate } from '@agentclientprotocol/sdk/unstable';
import type { ToolCall } from '../../../journal/events.ts';
import { asText, clip } from '../../../program/template.ts';
import type { Json } from '../../../schema/json.ts';
import { valueAt } from '../../../schema/pointer.ts';

/** In characters. The agent has the whole of each, and the journal only lists them. */
const LONGEST_DETAIL = 2000;
/** How agents title a call of one of Heddle's tools, which the engine records itself. Gemini writes `TOOL(…)`. */
const SERVED = /^mcp[\W_]+heddle[\W_]|^heddle: /;

function isOver({ status }: ToolCallUpdate): boolean {
  return status === 'completed' || status === 'failed';
}

/** What an agent has said, and done with its own tools, that is not in the journal yet. */
export class Notes {
  /** When it last gave a sign of life. */
  heardAt = Date.now();
  /** It has done something that may have cost. */
  active = false;
  text = '';
  /** Its latest warning, for the message of a failure. */
  warning: string | undefined;
  /** Codex ends a failed turn as it does any other, with the error as its text. Only its status tells them apart. */
  broken = false;
  private breaks = false;
  private message: string | undefined;
  private readonly calls = new Map<string, ToolCallUpdate>();
  private readonly expected = new Map<string, ToolCallUpdate>();
  private readonly served: string[];
  private readonly mask: (text: string) => string;

  constructor(mask: (text: string) => string, served: string[]) {
    this.mask = mask;
    this.served = served;
  }

  /** A prompt begins. An agent need not say what became of the calls that were open when the last one was cancelled. */
  begin(): void {
    this.active = false;
    for (const call of this.calls.values()) if (!isOver(call)) call.status = 'failed';
  }

  /** Some agents announce a call only by asking permission. Others ask under a made-up id, so an update must follow. */
  expect(call: ToolCallUpdate): void {
    if (!this.calls.has(call.toolCallId)) this.expected.set(call.toolCallId, call);
  }

  /** Gives the text that the update adds. */
  add(update: SessionUpdate): string {
    // That it is still trying to reach its provider is no sign of life.
    if (update.sessionUpdate === 'notice' || update.sessionUpdate === 'session_info_update') {
      this.noteState(update);
      return '';
    }
    this.heardAt = Date.now();
    if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update') {
      const given = Object.entries(update).filter(([, value]) => value !== null && value !== undefined);
      const known = this.calls.get(update.toolCallId) ?? this.expected.get(update.toolCallId);
      this.expected.delete(update.toolCallId);
      if (!known && update.sessionUpdate === 'tool_call_update') return '';
      this.calls.set(update.toolCallId, { ...known, ...Object.fromEntries(given), toolCallId: update.toolCallId });
      this.breaks = this.active = true;
    }
    if (update.sessionUpdate !== 'agent_message_chunk' || update.content.type !== 'text') return '';
    const message = update.messageId ?? this.message;
    const isNew = this.breaks || message !== (this.message ?? message);
    const piece = isNew && this.text ? `\n\n${update.content.text}` : update.content.text;
    [this.breaks, this.active, this.message] = [false, true, message];
    this.text += piece;
    return piece;
  }

  get isUsingTool(): boolean {
    return [...this.calls.values()].some((call) => !isOver(call));
  }

  get callCount(): number {
    return this.calls.size;
  }

  /** While the agent works on, its unfinished calls are left for the next time. */
  take(isWorking: boolean): { text: string; calls: ToolCall[] } {
    const taken = [...this.calls.values()].filter((call) => !isWorking || isOver(call));
    for (const { toolCallId } of taken) this.calls.delete(toolCallId);
    const text = this.mask(this.text);
    this.text = '';
    const isServed = (words: string): boolean =>
      SERVED.test(words) || this.served.some((tool) => words.startsWith(`${tool}(`));
    const own = taken.filter(({ name, title }) => !isServed(name ?? '') && !isServed(title ?? ''));
    return { text, calls: own.map((call) => this.listed(call)) };
  }

  private noteState(update: SessionUpdate): void {
    const codex = (...keys: string[]): Json | undefined => valueAt(update as Json, ['_meta', 'codex', ...keys]);
    this.broken ||= codex('threadStatus', 'type') === 'systemError';
    const isWarning = update.sessionUpdate === 'notice' && update.severity !== 'info';
    const words = isWarning
      ? [update.title, update.description]
      : [codex('error', 'message'), codex('error', 'additionalDetails')];
    const warning = words.filter((part) => typeof part === 'string').join(': ');
    if (warning) this.warning = clip(this.mask(warning), 500);
  }

  private listed({ name, kind, title, status, rawOutput, content }: ToolCallUpdate): ToolCall {
    const shown = (value: unknown): string => clip(this.mask(asText((value ?? '') as Json)), LONGEST_DETAIL);
    const texts = content?.flatMap((part) =>
      part.type === 'content' && part.content.type === 'text' ? part.content.text : [],
    );
    const output = shown(texts?.join('\n') || rawOutput);
    return { tool: shown(name ?? kind ?? 'other'), args: { title: shown(title) }, ok: status === 'completed', output };
  }
}
