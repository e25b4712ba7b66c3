import type { LanguageModelV3, LanguageModelV3CallOptions, SharedV3ProviderOptions } from '@ai-sdk/provider';
import type { Message, ModelRequest } from '../model.ts';
import type { Endpoint } from './endpoints.ts';

/** What sets one wire protocol apart from the others. */
export interface Protocol {
  model: LanguageModelV3;
  /** The model's own limit, where its name tells. */
  maxOutputTokens?: number;
  /** Put on each message that ends a prefix which is worth caching. */
  cacheMark?: SharedV3ProviderOptions;
  /** Set where the provider would otherwise make every optional argument of a tool required. */
  strictTools?: false;
  /** What the library has to be shown of a conversation, where that is less than all. Once for each request. */
  abridge?(messages: Message[]): Message[];
  options(request: ModelRequest): Pick<LanguageModelV3CallOptions, 'providerOptions' | 'maxOutputTokens'>;
}

export type Connect = (endpoint: Endpoint, key: string | undefined) => Protocol;

/** Given no key, the libraries would send one from the process's environment, to whatever server it is. */
export const NO_KEY = 'none';

/** For the models that take their reasoning as a number of tokens. */
export const REASONING_TOKENS = { none: 0, low: 2048, medium: 8192, high: 16_384 };

/**
 * These refuse their earlier thinking once what stood before it has changed, as it does when room is made or another step
 * goes on with the conversation. None of them can do without thinking.
 */
export const BINDS_THINKING = /claude-(?!haiku)[a-z]+-(5[-.][1-9](?!\d)|[6-9])/;
