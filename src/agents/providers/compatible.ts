import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { Abridger } from './abridger.ts';
import { reasoningDetails, withCacheMarks } from './openrouter.ts';
import { post } from './post.ts';
import type { Connect } from './protocol.ts';

export const connect: Connect = ({ id, url, vendor }, key) => {
  const isRouted = vendor === 'openrouter';
  const abridger = new Abridger();
  const provider = createOpenAICompatible({
    // The library files a call's signature under this name, and looks for it under `google` when it sends it back.
    name: 'google',
    baseURL: url,
    apiKey: key,
    includeUsage: true,
    fetch: (address, init) => post(address, { ...init, body: abridger.restore(init?.body as string) }),
    metadataExtractor: isRouted ? reasoningDetails : undefined,
    transformRequestBody: isRouted && id.startsWith('anthropic/') ? withCacheMarks : undefined,
  });
  return {
    model: provider(id),
    maxOutputTokens: isRouted && /^(anthropic|openai|google)\//.test(id) ? 32_000 : undefined,
    abridge: (messages) => abridger.abridge(messages),
    options: ({ reasoning }) => ({ providerOptions: { openaiCompatible: { reasoningEffort: reasoning } } }),
  };
};
