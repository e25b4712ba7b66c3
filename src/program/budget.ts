export interface Budget {
  usd?: number;
  tokens?: number;
  minutes?: number;
  agent_turns?: number;
}

/** What was spent, or is reserved. */
export interface Usage {
  /** The cost of the calls whose price is known. */
  usd: number;
  /** All input tokens, cached ones included. */
  input_tokens: number;
  output_tokens: number;
  /** The part of `input_tokens` that was read from a provider's cache. */
  cached_tokens: number;
  /** The input and output tokens of models without a price. */
  unpriced_tokens: number;
  agent_turns: number;
}

export const DEFAULT_BUDGET = { usd: 20, agent_turns: 1000 } satisfies Budget;

/** Bounds the models without a price, unless the run has a `tokens` budget. */
export const DEFAULT_UNPRICED_TOKENS = 20_000_000;

export function noUsage(): Usage {
  return { usd: 0, input_tokens: 0, output_tokens: 0, cached_tokens: 0, unpriced_tokens: 0, agent_turns: 0 };
}

export function addUsage(total: Usage, more: Partial<Usage>): void {
  total.usd += more.usd ?? 0;
  total.input_tokens += more.input_tokens ?? 0;
  total.output_tokens += more.output_tokens ?? 0;
  total.cached_tokens += more.cached_tokens ?? 0;
  total.unpriced_tokens += more.unpriced_tokens ?? 0;
  total.agent_turns += more.agent_turns ?? 0;
}
