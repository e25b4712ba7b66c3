import { expect, test } from 'vitest';
import { Meter } from './meter.ts';
import { PRESETS } from './presets.ts';

test.each([
  ['another agent', { inputTokens: 100, outputTokens: 10, totalTokens: 130 }],
  ['codex', { inputTokens: 60, cachedReadTokens: 40, outputTokens: 30, totalTokens: 130 }],
  ['gemini', { inputTokens: 100, cachedReadTokens: 40, outputTokens: 10, totalTokens: 110 }],
])('the thinking of %s is billed once, as output', (name, tokens) => {
  const meter = new Meter({ input: 0, output: 1e6 }, PRESETS[name]?.thinksApart);
  meter.settle({ ...tokens, thoughtTokens: 20 }, 0);
  expect(meter.take()).toMatchObject({ input_tokens: 100, output_tokens: 30, usd: 30 });
});
