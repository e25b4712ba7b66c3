import { clip } from '../../program/template.ts';
import type { Message, ToolResult } from '../model.ts';
import { addSize, type Size, sizeOf } from './size.ts';

const DROPPED = '[This result was dropped to fit the context window. Call the tool again if you need it.]';
const FORGOTTEN: Message = { role: 'user', text: '[Some of your earlier work was dropped to fit the context window.]' };
const SHORTEST_CLIP = 1000;

/** A conversation and its size, kept up as it grows so that no call has to measure it whole. */
export class History {
  messages: Message[] = [];
  private readonly preamble: Size;
  private estimated: Size;
  /** What a provider counted, with estimates for only what came after. */
  private counted: { model: string; size: Size } | undefined;

  /** `preamble` is whatever is sent before the messages. */
  constructor(preamble: unknown, messages: Message[]) {
    this.preamble = sizeOf(preamble);
    this.estimated = this.preamble;
    this.replace([...messages]);
  }

  add(message: Message): void {
    const size = sizeOf(message);
    this.messages.push(message);
    this.estimated = addSize(this.estimated, size);
    if (this.counted) this.counted.size = addSize(this.counted.size, size);
  }

  /** A provider has counted the whole conversation as it stands. */
  measured(model: string, tokens: number): void {
    this.counted = { model, size: { likely: tokens, worst: tokens } };
  }

  size(model: string): Size {
    return this.counted?.model === model ? this.counted.size : this.estimated;
  }

  /** Keeps the conversation within `limit` tokens if it can. It frees more than it must, as each cut spoils the cache. */
  fit(model: string, limit: number): void {
    // Some servers cut a long prompt silently and count only what they kept, so their count is not trusted alone.
    const scale = Math.max(this.size(model).likely / this.estimated.likely, 0.75);
    while (this.estimated.likely * scale > limit) if (!this.shrink((limit * 0.7) / scale)) return;
  }

  /** Gives up the least valuable kind of content that is left, towards `target` tokens. False if there was none. */
  shrink(target: number = this.estimated.likely / 2): boolean {
    const excess = this.estimated.likely - target;
    const lastReply = this.messages.findLastIndex(({ role }) => role === 'assistant');
    const [old, latest] = [this.messages.slice(0, Math.max(lastReply, 0)), this.messages.slice(Math.max(lastReply, 0))];
    const before = this.estimated.likely;
    const cuts = [
      (): Message[] => [...dropResults(old, excess), ...latest],
      (): Message[] => [...old, ...mapResults(latest, halve)],
      (): Message[] => [...dropExchanges(old, excess), ...latest],
    ];
    for (const cut of cuts) {
      const messages = cut();
      if (this.total(messages).likely >= before) continue;
      this.replace(messages);
      return true;
    }
    return false;
  }

  private total(messages: Message[]): Size {
    return messages.map(sizeOf).reduce(addSize, this.preamble);
  }

  private replace(messages: Message[]): void {
    this.messages = messages;
    this.estimated = this.total(messages);
    this.counted = undefined;
  }
}

function mapResults(messages: Message[], change: (result: ToolResult) => ToolResult): Message[] {
  return messages.map((message) =>
    message.role === 'tool' ? { ...message, results: message.results.map(change) } : message,
  );
}

function dropResults(messages: Message[], excess: number): Message[] {
  let freed = 0;
  return mapResults(messages, (result) => {
    if (freed >= excess || result.text.length <= DROPPED.length) return result;
    freed += sizeOf(result.text).likely - sizeOf(DROPPED).likely;
    return { ...result, text: DROPPED };
  });
}

function halve(result: ToolResult): ToolResult {
  const half = result.text.length / 2;
  return half < SHORTEST_CLIP ? result : { ...result, text: clip(result.text, half) };
}

/** Drops the oldest replies with their results. What the workflow or a person said is never dropped. */
function dropExchanges(messages: Message[], excess: number): Message[] {
  const kept: Message[] = [];
  let freed = 0;
  let dropping = false;
  for (const message of messages) {
    if (message.role !== 'tool') dropping = message.role === 'assistant' && freed < excess;
    if (!dropping) kept.push(message);
    else if (freed === 0 && !kept.includes(FORGOTTEN)) kept.push(FORGOTTEN);
    if (dropping) freed += sizeOf(message).likely;
  }
  return kept;
}
