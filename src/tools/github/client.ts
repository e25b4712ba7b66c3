import { setTimeout as sleep } from 'node:timers/promises';
import { Octokit } from '@octokit/core';
import { paginateRest } from '@octokit/plugin-paginate-rest';
import { HeddleError, messageOf } from '../../program/errors.ts';

type Parameters = Record<string, unknown>;

/** One repository's part of GitHub's API. Each `path` follows `/repos/OWNER/NAME`. */
export interface Forge {
  repository: string;
  get<T>(path: string, query?: Parameters): Promise<T>;
  all<T>(path: string, query?: Parameters): Promise<T[]>;
  /** A request that failed may have been carried out all the same, so `find` is asked before it is made again. */
  post<T>(path: string, body: Parameters, find?: () => Promise<T | undefined>): Promise<T>;
  graphql<T>(query: string, variables: Parameters): Promise<T>;
}

export class ForgeError extends HeddleError {
  /** There is none for a fault that may pass. */
  readonly status: number | undefined;

  constructor(message: string, status?: number) {
    super('RUN-001', message);
    this.status = status;
  }
}

export function isMissing(error: unknown): boolean {
  return error instanceof ForgeError && (error.status === 404 || error.status === 410);
}

interface Refusal {
  status?: number;
  response?: { headers: Record<string, string | undefined> };
}

const ATTEMPTS = 5;
const MINUTE_MS = 60_000;
/** GitHub's limit is 80. */
const POSTS_A_MINUTE = 60;

/** How long to wait before another try, if one could succeed. */
function pauseAfter(error: unknown, attempt: number): number | undefined {
  const { status = 500, response: { headers = {} } = {} } = error as Refusal;
  if (status >= 500) return 500 * 2 ** attempt;
  if (status !== 403 && status !== 429) return undefined;
  if (Number(headers['retry-after']) >= 0) return Number(headers['retry-after']) * 1000;
  const reset = Number(headers['x-ratelimit-reset']) * 1000;
  if (headers['x-ratelimit-remaining'] === '0' && reset) return Math.max(0, reset - Date.now()) + 1000;
  return status === 429 || /rate limit/i.test(messageOf(error)) ? MINUTE_MS * 2 ** (attempt - 1) : undefined;
}

/** `until` is the latest time that is worth waiting for. */
export function openForge(
  env: Record<string, string | undefined>,
  repository: string,
  until: number,
  signal?: AbortSignal,
): Forge {
  const auth = (env.GITHUB_TOKEN || env.GH_TOKEN)?.trim();
  if (!auth)
    throw new HeddleError('RUN-003', 'GITHUB_TOKEN is not set. Give it a token that can write to the repository.');
  const timed: typeof fetch = (url, init) => fetch(url, { ...init, signal: AbortSignal.timeout(MINUTE_MS) });
  const baseUrl = env.GITHUB_API_URL?.replace(/\/$/, '') || undefined;
  const octokit = new (Octokit.plugin(paginateRest))({ auth, baseUrl, userAgent: 'heddle', request: { fetch: timed } });
  const posted: number[] = [];

  async function persist<T>(what: string, work: (attempt: number) => Promise<T>): Promise<T> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await work(attempt);
      } catch (error) {
        if (error instanceof ForgeError) throw error;
        const pause = pauseAfter(error, attempt);
        const message = `GitHub did not carry out ${what}: ${messageOf(error).slice(0, 500)}`;
        if (pause === undefined) throw new ForgeError(message, (error as Refusal).status);
        if (attempt === ATTEMPTS || Date.now() + pause > until) throw new ForgeError(message);
        await sleep(pause, undefined, { signal }).catch(() => Promise.reject(new ForgeError(message)));
      }
    }
  }

  const route = (method: string, path: string): string => `${method} /repos/${repository}${path}`;
  return {
    repository,
    get: (path, query) =>
      persist(route('GET', path), async () => (await octokit.request(route('GET', path), query)).data),
    all: <T>(path: string, query?: Parameters) =>
      persist(route('GET', path), () => octokit.paginate<T>(route('GET', path), { per_page: 100, ...query })),
    post: (path, data, find) =>
      persist(route('POST', path), async (attempt) => {
        const found = attempt > 1 ? await find?.() : undefined;
        if (found !== undefined) return found;
        if (posted.length === POSTS_A_MINUTE) await sleep(Math.max(0, (posted.shift() ?? 0) + MINUTE_MS - Date.now()));
        posted.push(Date.now());
        return (await octokit.request(route('POST', path), { data })).data;
      }),
    graphql: (query, variables) => octokit.graphql(query, variables),
  };
}
