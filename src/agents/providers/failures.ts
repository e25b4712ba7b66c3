import { APICallError } from '@ai-sdk/provider';
import { clip } from '../../program/template.ts';
import type { Json } from '../../schema/json.ts';
import { valueAt } from '../../schema/pointer.ts';
import type { ModelFailure } from '../model.ts';

const QUOTA =
  /insufficient[_ ](quota|credits|balance)|exceeded your current quota|quota.{0,20}(exhausted|exceeded)|credit balance|usage limits?|hard_limit/i;
/** A limit for each day outlasts any retry. Gemini, OpenAI and OpenRouter each spell it their own way. */
const DAILY_QUOTA = /PerDay|(requests|tokens|models)[ -]per[ -]day/;
/** Gemini words a limit for each minute as it does an empty account. */
const BRIEF_QUOTA = /Per ?Minute/i;
const OVERFLOW =
  /context[_ ](length|window|size|limit)|(prompt|input) is too long|maximum (number of tokens|prompt length)|request[_ ]too[_ ]large/i;
const PASSING_STATUSES = [408, 409, 425, 429];
const LONGEST_MESSAGE = 600;
/** A local server's key is often a letter or a word, and hiding that would garble the message. */
const SHORTEST_KEY = 8;

/** Providers put the words in several places, and a network error has them in its cause. */
function wordsOf(error: unknown): string {
  if (error instanceof Error) {
    const cause = error.cause instanceof Error ? wordsOf(error.cause) : '';
    return error.message.includes(cause) ? error.message : `${error.message} (${cause})`;
  }
  const places = [[], ['message'], ['error', 'message']].map((keys) => valueAt(error as Json, keys));
  return places.find((words) => typeof words === 'string') ?? JSON.stringify(error);
}

export function isOutOfQuota(text: string): boolean {
  return DAILY_QUOTA.test(text) || (QUOTA.test(text) && !BRIEF_QUOTA.test(text));
}

function causeOf(status: number | undefined, text: string, began: boolean): ModelFailure['cause'] {
  if (status === 402 || isOutOfQuota(text)) return 'quota';
  if (status === 413 || OVERFLOW.test(text)) return 'overflow';
  if (status === undefined) return began ? 'retryable' : 'fatal';
  return status < 300 || status >= 500 || PASSING_STATUSES.includes(status) ? 'retryable' : 'fatal';
}

function retryAfterOf(headers: Record<string, string>, body: string): number | undefined {
  const after = headers['retry-after']?.trim() ?? '';
  const waits = [
    Number.parseFloat(headers['retry-after-ms'] ?? ''),
    /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now(),
    Number(/"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1]) * 1000,
  ];
  const wait = waits.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, Math.ceil(wait));
}

/** What a failed call means for the turn. `began` is whether the provider had started to answer. */
export function failureOf(error: unknown, began: boolean, key: { value?: string; variable?: string }): ModelFailure {
  const http = APICallError.isInstance(error) ? error : undefined;
  const status = http?.statusCode;
  const body = http?.responseBody ?? (error instanceof Error ? '' : JSON.stringify(error));
  const words = wordsOf(error) || body;
  const isUnreachable = http !== undefined && status === undefined;
  const fixes: Record<number, string> = {
    401: key.variable ? ` Check ${key.variable}.` : ' Give the provider an api_key_env.',
    404: " Check the model's name and the provider's base_url.",
  };
  const { value = '' } = key;
  const shown = clip(value.length < SHORTEST_KEY ? words : words.replaceAll(value, '***'), LONGEST_MESSAGE);
  return {
    kind: 'failure',
    cause: causeOf(status, `${words} ${body}`, began || isUnreachable),
    message: status !== undefined && status >= 300 ? `HTTP ${status}: ${shown}${fixes[status] ?? ''}` : shown,
    retryAfterMs: retryAfterOf(http?.responseHeaders ?? {}, body),
  };
}
