import { createGoogleGenerativeAI } from '@ai-sdk/google';
import type { JsonObject } from '../../schema/json.ts';
import type { ModelRequest } from '../model.ts';
import { post } from './post.ts';
import { type Connect, NO_KEY, REASONING_TOKENS } from './protocol.ts';

/** A Pro model cannot turn its thinking off. */
const LEAST_FOR_PRO = 128;
/** A Flash-Lite model takes no thinking, or at least this much. */
const LEAST_FOR_LITE = 512;
/** These refuse a request that says anything of thinking. */
const CANNOT_THINK = /^gemini-(1\.|2\.0)/;

function thinkingOf(id: string, { reasoning, maxOutputTokens }: ModelRequest): JsonObject | undefined {
  if (reasoning === undefined || CANNOT_THINK.test(id)) return undefined;
  // The first Gemini 3 Pro has no level between low and high.
  if (reasoning === 'medium' && id.startsWith('gemini-3-pro')) return { thinkingLevel: 'high' };
  if (!id.startsWith('gemini-2')) return { thinkingLevel: reasoning === 'none' ? 'low' : reasoning };
  const wanted = Math.min(REASONING_TOKENS[reasoning], Math.floor(maxOutputTokens / 2));
  if (id.includes('lite') && wanted < LEAST_FOR_LITE) return { thinkingBudget: 0 };
  return { thinkingBudget: Math.max(wanted, id.includes('pro') ? LEAST_FOR_PRO : 0) };
}

export const connect: Connect = ({ id, url }, key) => ({
  model: createGoogleGenerativeAI({ baseURL: url, apiKey: key ?? NO_KEY, fetch: post })(id),
  maxOutputTokens: /^gemini-(2\.5|[3-9])/.test(id) ? 65_536 : undefined,
  options: (request) => ({ providerOptions: { google: { thinkingConfig: thinkingOf(id, request) } } }),
});
