import { createGoogleGenerativeAI } from '@ai-sdk/google';
import type { JsonObject } from '../../schema/json.ts';
import type { ModelRequest } from '../model.ts';
import { type Connect, NO_KEY, REASONING_TOKENS } from './protocol.ts';

/** A Pro model cannot turn its thinking off. */
const LEAST_FOR_PRO = 128;

function thinkingOf(id: string, { reasoning, maxOutputTokens }: ModelRequest): JsonObject | undefined {
  if (reasoning === undefined) return undefined;
  if (!id.startsWith('gemini-2')) return { thinkingLevel: reasoning === 'none' ? 'low' : reasoning };
  const wanted = Math.min(REASONING_TOKENS[reasoning], Math.floor(maxOutputTokens / 2));
  return { thinkingBudget: Math.max(wanted, id.includes('pro') ? LEAST_FOR_PRO : 0) };
}

export const connect: Connect = ({ id, url }, key) => ({
  model: createGoogleGenerativeAI({ baseURL: url, apiKey: key ?? NO_KEY })(id),
  maxOutputTokens: /^gemini-(2\.5|[3-9])/.test(id) ? 65_536 : undefined,
  options: (request) => ({ providerOptions: { google: { thinkingConfig: thinkingOf(id, request) } } }),
});
