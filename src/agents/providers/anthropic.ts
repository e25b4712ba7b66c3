import { createAnthropic } from '@ai-sdk/anthropic';
import type { ModelRequest } from '../model.ts';
import { post } from './post.ts';
import { BINDS_THINKING, type Connect, NO_KEY, type Protocol, REASONING_TOKENS } from './protocol.ts';

const LEAST_THINKING = 1024;
/** From 4.6 on, a model takes an effort in place of a number of tokens. */
const TAKES_EFFORT = /claude-[a-z]+-(4-[6-9]|[5-9])/;

function options(id: string, { reasoning, maxOutputTokens }: ModelRequest): ReturnType<Protocol['options']> {
  if (BINDS_THINKING.test(id)) {
    const thinking = { type: 'adaptive', blockBinding: { prefixMismatchBehavior: 'drop_block' } };
    return { providerOptions: { anthropic: { thinking, effort: reasoning === 'none' ? 'low' : reasoning } } };
  }
  if (reasoning === undefined) return {};
  if (reasoning !== 'none' && TAKES_EFFORT.test(id)) {
    return { providerOptions: { anthropic: { thinking: { type: 'adaptive' }, effort: reasoning } } };
  }
  const budgetTokens = Math.min(REASONING_TOKENS[reasoning], Math.floor(maxOutputTokens / 2));
  if (budgetTokens < LEAST_THINKING) return { providerOptions: { anthropic: { thinking: { type: 'disabled' } } } };
  // The library adds the thinking to the cap, which has to hold both.
  return {
    maxOutputTokens: maxOutputTokens - budgetTokens,
    providerOptions: { anthropic: { thinking: { type: 'enabled', budgetTokens } } },
  };
}

export const connect: Connect = ({ id, url }, key) => ({
  model: createAnthropic({ baseURL: url, apiKey: key ?? NO_KEY, fetch: post })(id),
  maxOutputTokens: /claude-[a-z]+-[4-9]/.test(id) ? 32_000 : undefined,
  cacheMark: { anthropic: { cacheControl: { type: 'ephemeral' } } },
  options: (request) => options(id, request),
});
