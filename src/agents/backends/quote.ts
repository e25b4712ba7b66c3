import type { Room } from '../../engine/ports.ts';
import type { Usage } from '../../program/budget.ts';
import type { Model } from '../model.ts';
import type { Size } from './size.ts';

/** What a provider adds to a request, such as its own instructions on the use of tools. */
const PROVIDER_TOKENS = 1000;
/** Where the bound on the input leaves less room for output than this, the estimate is used instead. */
const AMPLE_OUTPUT = 2048;

export interface Quote {
  reserve: Partial<Usage>;
  /** The output cap. */
  plan: number;
}

/** USD for each token, at the dearest. */
function ratesOf(model: Model, input: number): { input: number; output: number } | undefined {
  const price = model.price(input);
  return price && { input: Math.max(price.input, price.cache_write ?? 0) / 1e6, output: price.output / 1e6 };
}

export function usageOf(model: Model, input: number, output: number): Partial<Usage> {
  const rates = ratesOf(model, input);
  const cost = rates ? { usd: input * rates.input + output * rates.output } : { unpriced_tokens: input + output };
  return { input_tokens: input, output_tokens: output, ...cost };
}

function affordableOutput(model: Model, input: number, room: Room): number {
  const rates = ratesOf(model, input);
  if (!rates) return Math.floor(Math.min(room.tokens, room.unpriced_tokens) - input);
  const usd = room.usd - input * rates.input;
  if (usd < 0) return 0;
  // One token is kept back, so that rounding cannot push the reservation past the room.
  return Math.floor(Math.min(room.tokens - input, rates.output > 0 ? usd / rates.output - 1 : Infinity));
}

/**
 * Reserves the worst case. The bound on the input is some three times the truth, so a small budget would refuse work
 * that fits: where room is short, which the engine says only once nothing else is in flight, the estimate stands in.
 */
export function quote(
  model: Model,
  input: Size,
  output: { least: number; most: number },
  room: Room,
): Quote | undefined {
  const offers = [
    { tokens: input.worst + PROVIDER_TOKENS, least: Math.max(output.least, AMPLE_OUTPUT) },
    { tokens: Math.max(input.likely, PROVIDER_TOKENS), least: output.least },
  ];
  for (const { tokens, least } of offers) {
    const cap = Math.min(output.most, affordableOutput(model, tokens, room));
    if (cap >= Math.min(least, output.most)) return { reserve: usageOf(model, tokens, cap), plan: cap };
  }
  return undefined;
}
