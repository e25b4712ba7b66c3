import { expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../../program/settings.ts';
import { availableModels, hasPrice, modelProblem, providerKeyNames } from './available.ts';
import { endpointOf } from './endpoints.ts';

const base_url = 'http://127.0.0.1:8080/v1';
const settings = {
  ...DEFAULT_SETTINGS,
  providers: {
    local: { type: 'openai-compatible', base_url, api_key_env: 'LOCAL_KEY' },
    relay: { type: 'anthropic', base_url },
  },
  prices: { 'local/priced': { input: 0, output: 0 } },
};

test('each provider whose key is set offers a model that has a price', async () => {
  expect(availableModels({ ANTHROPIC_API_KEY: ' ' })).toEqual([]);
  const models = availableModels({
    OPENROUTER_API_KEY: 'k',
    GOOGLE_API_KEY: 'k',
    OPENAI_API_KEY: 'k',
    ANTHROPIC_API_KEY: 'k',
  });
  expect(models.map((name) => name.split('/')[0])).toEqual(['anthropic', 'openai', 'google', 'openrouter']);
  for (const name of models) expect(await hasPrice(name, settings)).toBe(true);
});

test("a server's own model has a price only from the config", async () => {
  const priced = await Promise.all(
    ['local/priced', 'local/gpt-5', 'ollama/qwen3'].map((name) => hasPrice(name, settings)),
  );
  expect(priced).toEqual([true, false, false]);
});

test.each([
  ['sonnet', {}, /PROVIDER\/MODEL/],
  ['constructor/x', {}, /unknown provider.*local/],
  ['anthropic/x', {}, /Set ANTHROPIC_API_KEY/],
  ['local/x', {}, /Set LOCAL_KEY/],
  ['local/x', { LOCAL_KEY: 'two\nlines' }, /line break/],
  ['ollama/x', { OLLAMA_BASE_URL: 'nowhere' }, /valid address/],
])('%s with %j cannot be called', (name, env, problem) => {
  expect(modelProblem(name, settings, env)).toMatch(problem);
});

test("a vendor's key is not sent to another provider's server", () => {
  expect(endpointOf('relay/x', settings, {}).keyVariables).toEqual([]);
  expect(providerKeyNames(settings)).toEqual(expect.arrayContaining(['LOCAL_KEY', 'ANTHROPIC_API_KEY']));
});

test('a bare host in the environment gets the usual path', () => {
  expect(endpointOf('anthropic/x', settings, { ANTHROPIC_BASE_URL: 'http://127.0.0.1:8080' }).url).toBe(base_url);
});
