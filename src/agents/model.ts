import type { Usage } from '../program/budget.ts';
import type { ModelChoice, Price } from '../program/settings.ts';
import type { Json, JsonObject, Schema } from '../schema/json.ts';

/** What a provider needs back with a part, such as a signature, keyed by the provider. Only providers look inside. */
export type Metadata = Record<string, JsonObject>;

export type TextPart = {
  type: 'text';
  text: string;
  metadata?: Metadata;
};

export type ReasoningPart = {
  type: 'reasoning';
  text: string;
  metadata?: Metadata;
};

export type CallPart = {
  type: 'call';
  id: string;
  /** As in the `ToolDefinition`. */
  name: string;
  /** `{}` where there were none, or where they were not JSON. */
  args: Json;
  /** The arguments as written, only where they were not JSON. */
  unparsed?: string;
  metadata?: Metadata;
};

export type ReplyPart = TextPart | ReasoningPart | CallPart;

export type ToolResult = {
  /** The `id` and `name` of its call. */
  id: string;
  name: string;
  text: string;
  isError: boolean;
};

/** Plain JSON. Each call of an `assistant` message has its result in the next one. Two `user` messages may be adjacent. */
export type Message =
  | { role: 'user'; text: string }
  /** Never empty. `model` wrote it, so its reasoning and metadata mean nothing to another model. */
  | { role: 'assistant'; model: string; parts: ReplyPart[] }
  | { role: 'tool'; results: ToolResult[] };

export interface ToolDefinition {
  /** Matches `[A-Za-z0-9_-]{1,64}`. */
  name: string;
  description: string;
  /** An object schema. */
  input: Schema;
}

/**
 * For the prompt cache: `tools` and `system` are the same for each turn of a step, and `messages` only grows from one
 * call to the next. So the stable prefixes end with `system` and with the last message.
 */
export interface ModelRequest extends Pick<ModelChoice, 'temperature' | 'reasoning'> {
  /** May be empty. */
  system: string;
  messages: Message[];
  tools: ToolDefinition[];
  /** A hard cap on all that is billed as output, reasoning included: the budget was reserved for no more. */
  maxOutputTokens: number;
  signal: AbortSignal;
  /** The reply's text, piece by piece. */
  onText(text: string): void;
}

export interface ModelReply {
  kind: 'reply';
  parts: ReplyPart[];
  /** `length`: the output cap cut it short. `refusal`: a content filter did. `stop` covers tool calls too. */
  finish: 'stop' | 'length' | 'refusal';
  /** With `usd` for a model that has a price, else with `unpriced_tokens`. Absent if the provider did not say. */
  usage?: Partial<Usage>;
}

export interface ModelFailure {
  kind: 'failure';
  /** `retryable`: a rate limit, a server or network error, a cut stream. `overflow`: the input is too long. */
  cause: 'retryable' | 'quota' | 'overflow' | 'fatal';
  /** Names the cause, and holds no key. */
  message: string;
  retryAfterMs?: number;
  /** Absent where the provider refused the call. `unknown`: it began to answer, and never said what that cost. */
  usage?: Partial<Usage> | 'unknown';
}

export interface Model {
  /** `provider/model`. */
  name: string;
  /** In tokens, input and output together. Absent where it is not known. */
  contextWindow?: number;
  maxOutputTokens?: number;
  /** The dearest rates that a call with so many input tokens may be billed at, or none if the model has no price. */
  price(inputTokens: number): Price | undefined;
  /** One attempt, with no retry. A failure is in the result: it throws only the signal's reason, after an abort. */
  call(request: ModelRequest): Promise<ModelReply | ModelFailure>;
}
