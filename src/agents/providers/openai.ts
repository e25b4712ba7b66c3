import { createOpenAI } from '@ai-sdk/openai';
import { sha256 } from '../../program/digest.ts';
import type { ModelRequest } from '../model.ts';
import { post } from './post.ts';
import { type Connect, NO_KEY } from './protocol.ts';

/** The first reasoning models cannot do without it, so `none` is their least. */
function effortOf(id: string, reasoning: ModelRequest['reasoning']): string | undefined {
  if (reasoning !== 'none') return reasoning;
  if (/^o\d/.test(id)) return 'low';
  return /^gpt-5(-|$)/.test(id) ? 'minimal' : 'none';
}

export const connect: Connect = ({ id, url }, key) => ({
  model: createOpenAI({ baseURL: url, apiKey: key ?? NO_KEY, fetch: post }).responses(id),
  maxOutputTokens: /^(o\d|gpt-(4\.1|[5-9]))(?!.*chat)/.test(id) ? 32_000 : undefined,
  strictTools: false,
  options: ({ reasoning, system }) => ({
    providerOptions: {
      // The journal holds the conversation, so the provider need not. The key sends like prefixes to one cache.
      openai: { store: false, promptCacheKey: sha256(system).slice(0, 32), reasoningEffort: effortOf(id, reasoning) },
    },
  }),
});
