import { HeddleError } from '../../program/errors.ts';
import type { Provider, Settings } from '../../program/settings.ts';
import { type Json, own } from '../../schema/json.ts';
import { valueAt } from '../../schema/pointer.ts';
import type { Model, ModelReply } from '../model.ts';
import { modelProblem } from './available.ts';
import { type Endpoint, endpointOf, keyIn } from './endpoints.ts';
import { failureOf } from './failures.ts';
import { billOf, listingOf } from './prices.ts';
import { callOptions } from './prompt.ts';
import type { Connect } from './protocol.ts';
import { type Received, receive } from './stream.ts';

const PROTOCOLS: Record<Provider['type'], () => Promise<{ connect: Connect }>> = {
  anthropic: () => import('./anthropic.ts'),
  openai: () => import('./openai.ts'),
  google: () => import('./google.ts'),
  'openai-compatible': () => import('./compatible.ts'),
};

/** The library calls these "other", as it does Gemini's reasons for giving up and a local server's for aborting. */
const OTHER_ENDINGS = {
  stop: /^(stop|end|eos|complete|finish(ed)?$|tool_(use|call)|function_call)/i,
  length: /length|max_tokens/i,
};

/** Absent where the reply did not come to an end. Half a reply must never pass for a whole one. */
function endingOf({ finish, error }: Received): ModelReply['finish'] | undefined {
  if (!finish || error !== undefined) return undefined;
  const { unified, raw } = finish.finishReason;
  const isBlocked = valueAt((finish.providerMetadata ?? null) as Json, ['google', 'promptFeedback', 'blockReason']);
  if (unified === 'content-filter' || isBlocked) return 'refusal';
  if (unified === 'error' || raw === 'error') return undefined;
  if (unified === 'other') return (['length', 'stop'] as const).find((ending) => OTHER_ENDINGS[ending].test(raw ?? ''));
  return unified === 'length' ? 'length' : 'stop';
}

/** Throws `RUN-006` for a model that cannot be called. Only the library of its own protocol is loaded. */
export async function openModel(name: string, settings: Settings, env: NodeJS.ProcessEnv): Promise<Model> {
  const problem = modelProblem(name, settings, env);
  if (problem) throw new HeddleError('RUN-006', problem);
  const endpoint = endpointOf(name, settings, env) as Endpoint;
  const { keyVariables } = endpoint;
  const key = { value: keyIn(env, keyVariables), variable: keyVariables.find((one) => keyIn(env, [one])) };
  const [{ connect }, listing] = await Promise.all([PROTOCOLS[endpoint.type](), listingOf(endpoint)]);
  const protocol = connect(endpoint, key.value);
  const price: Model['price'] = (inputTokens) => own(settings.prices, name) ?? listing.price(inputTokens);
  return {
    name,
    contextWindow: endpoint.context_window ?? listing.contextWindow,
    maxOutputTokens: endpoint.max_output_tokens ?? protocol.maxOutputTokens,
    price,
    async call(request) {
      let received: Received;
      try {
        const { stream } = await protocol.model.doStream(callOptions(protocol, name, request));
        received = await receive(stream, (text) => request.onText(text));
      } catch (error) {
        request.signal.throwIfAborted();
        return failureOf(error, false, key);
      }
      const usage = received.finish && billOf(received.finish.usage, price);
      const finish = endingOf(received);
      if (finish) return { kind: 'reply', parts: received.parts, finish, usage };
      request.signal.throwIfAborted();
      const error =
        received.error ?? `The reply broke off (${received.finish?.finishReason.raw ?? 'no reason given'}).`;
      return { ...failureOf(error, true, key), usage: usage ?? 'unknown' };
    },
  };
}
