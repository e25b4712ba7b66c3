import { dispatch, nodeDispatcher, type Post } from './dispatch.ts';

const REDIRECTS = [301, 302, 303, 307, 308];
const MOST_REDIRECTS = 20;
/** Of these, `fetch` would keep only the first from another server. */
const KEY_HEADERS = ['authorization', 'x-api-key', 'x-goog-api-key'];

const failed = (why: string): TypeError => new TypeError('fetch failed', { cause: new Error(why) });

function without(headers: Post['headers'], names: string[]): Post['headers'] {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !names.includes(name.toLowerCase())));
}

/** Follows redirects as `fetch` does, but no key goes to another server. */
async function followed(first: Response, url: URL, sent: Post): Promise<Response> {
  let request: Omit<Post, 'body'> & Partial<Post> & { method: string } = { ...sent, method: 'POST' };
  for (let [response, from, count] = [first, url, 0]; ; count++) {
    const location = REDIRECTS.includes(response.status) ? response.headers.get('location') : null;
    if (location === null) return response;
    await response.body?.cancel().catch(() => {});
    const to = URL.canParse(location, from.href) ? new URL(location, from) : undefined;
    if (!to || !/^https?:$/.test(to.protocol) || to.username || to.password) throw failed('invalid redirect');
    if (count === MOST_REDIRECTS) throw failed('redirect count exceeded');
    const isSameServer = to.host === from.host && (to.protocol === from.protocol || to.protocol === 'https:');
    if (!isSameServer) request = { ...request, headers: without(request.headers, KEY_HEADERS) };
    if (response.status < 307) {
      request = { ...request, method: 'GET', body: undefined, headers: without(request.headers, ['content-type']) };
    }
    [response, from] = [await fetch(to, { ...request, redirect: 'manual' }), to];
  }
}

/** The `fetch` of the model libraries, which only ever post JSON with it. */
export const post: typeof fetch = async (address, init) => {
  const [url, request] = [new URL(address as string), init as Post];
  // `fetch` refuses an address with a login in it, which the client beneath would silently leave out.
  const dispatcher = url.username || url.password ? undefined : nodeDispatcher();
  const response = dispatcher ? dispatch(dispatcher, url, request) : fetch(address, { ...init, redirect: 'manual' });
  return followed(await response, url, request);
};
