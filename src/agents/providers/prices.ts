import type { LanguageModelV3Usage } from '@ai-sdk/provider';
import type { ModelPrice } from '@pydantic/genai-prices';
import type { Usage } from '../../program/budget.ts';
import type { Price } from '../../program/settings.ts';
import type { Json } from '../../schema/json.ts';
import { valueAt } from '../../schema/pointer.ts';
import type { Model } from '../model.ts';
import type { Endpoint } from './endpoints.ts';

type Listing = Pick<Model, 'price' | 'contextWindow'>;

const UNLISTED: Listing = { price: () => undefined };

/** Past the start of a tier, the whole call is billed at its rate. */
function rateAt(rate: ModelPrice[string], inputTokens: number): number | undefined {
  if (typeof rate !== 'object') return rate;
  return Math.max(rate.base, ...rate.tiers.filter(({ start }) => inputTokens > start).map(({ price }) => price));
}

/** What the bundled price list knows of a model. Nothing is fetched. */
export async function listingOf({ vendor, id }: Endpoint): Promise<Listing> {
  if (vendor === undefined || vendor === 'ollama') return UNLISTED;
  const { calcPrice } = await import('@pydantic/genai-prices');
  const found = calcPrice({ input_tokens: 0, output_tokens: 0 }, id, { providerId: vendor });
  if (!found) return UNLISTED;
  return {
    contextWindow: found.model.context_window ?? undefined,
    price(inputTokens) {
      const rate = (key: string): number | undefined => rateAt(found.model_price[`${key}_mtok`], inputTokens);
      const [input, output] = [rate('input'), rate('output')];
      if (input === undefined || output === undefined) return undefined;
      return { input, output, cache_read: rate('cache_read'), cache_write: rate('cache_write') };
    },
  };
}

/** Each input token is billed once: as read from the cache, as written to it, or as plain input. */
export function billOf(
  used: LanguageModelV3Usage,
  priceAt: (input: number) => Price | undefined,
): Partial<Usage> | undefined {
  const count = (tokens: unknown): number => (typeof tokens === 'number' && tokens > 0 ? tokens : 0);
  const [input, output] = [count(used.inputTokens.total), count(used.outputTokens.total)];
  if (input === 0) return undefined;
  const read = Math.min(count(used.inputTokens.cacheRead), input);
  // Only OpenRouter's own field tells of its writes.
  const routed = valueAt((used.raw ?? null) as Json, ['prompt_tokens_details', 'cache_write_tokens']);
  const written = Math.min(count(used.inputTokens.cacheWrite ?? routed), input - read);
  const tokens = { input_tokens: input, output_tokens: output, cached_tokens: read };
  const price = priceAt(input);
  if (!price) return { ...tokens, unpriced_tokens: input + output };
  const cached = read * (price.cache_read ?? price.input) + written * (price.cache_write ?? price.input);
  return { ...tokens, usd: ((input - read - written) * price.input + cached + output * price.output) / 1e6 };
}
