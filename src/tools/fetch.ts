import type { ToolContext } from '../engine/ports.ts';
import type { Authority } from '../program/authority.ts';
import { HeddleError, messageOf } from '../program/errors.ts';
import { mayReach } from '../program/grants.ts';
import { clip } from '../program/template.ts';
import { isBinary } from './files.ts';
import { type Position, pageOfText, textFrom } from './pages.ts';

interface Args extends Position {
  url: string;
  raw?: boolean;
}

const MAX_REDIRECTS = 10;
const MAX_MB = 16;
const TIMEOUT_SECONDS = 60;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const HEADERS = { 'user-agent': 'heddle', accept: 'text/markdown, text/html;q=0.9, */*;q=0.8' };

function permitted(address: string, from: URL | undefined, authority: Authority): URL {
  const url = URL.parse(address, from?.href);
  const way = from ? `${from.href} redirects to ${address}. ` : '';
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
    throw new HeddleError('SEC-004', `${way}fetch takes an http or https address, and ${address} is not one.`);
  }
  const refusal = mayReach(authority, url.hostname);
  if (refusal) throw new HeddleError('SEC-004', way + refusal);
  return url;
}

async function follow(address: string, authority: Authority, signal: AbortSignal): Promise<Response> {
  let url = permitted(address, undefined, authority);
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const response = await fetch(url, { redirect: 'manual', headers: HEADERS, signal });
    const location = response.headers.get('location');
    if (location === null || !REDIRECTS.has(response.status)) return response;
    await response.body?.cancel();
    url = permitted(location, url, authority);
  }
  throw new HeddleError('RUN-001', `${address} redirects more than ${MAX_REDIRECTS} times.`);
}

async function bytesOf({ body, url }: Response): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > MAX_MB * 2 ** 20) throw new HeddleError('RUN-001', `${url} is larger than ${MAX_MB} MB.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function plainText(html: string, base: string): Promise<string> {
  const { convert } = await import('html-to-text');
  const pathRewrite = (href: string): string => URL.parse(href, base)?.href ?? href;
  return convert(html, {
    wordwrap: false,
    limits: { maxDepth: 200 },
    selectors: [
      { selector: 'a', options: { pathRewrite, hideLinkHrefIfSameAsText: true } },
      { selector: 'table', format: 'dataTable', options: { uppercaseHeaderCells: false, maxColumnWidth: 120 } },
      ...['img', 'svg', 'script', 'style', 'title'].map((selector) => ({ selector, format: 'skip' })),
      ...[1, 2, 3, 4, 5, 6].map((level) => ({ selector: `h${level}`, options: { uppercase: false } })),
    ],
  });
}

async function read({ url, raw }: Args, { authority, workspace }: ToolContext, signal: AbortSignal): Promise<string> {
  const response = await follow(url, authority, signal);
  const type = response.headers.get('content-type') ?? 'no stated type';
  const bytes = await bytesOf(response);
  if (response.ok && isBinary(bytes)) throw new HeddleError('RUN-001', `${url} is not text (${type}).`);
  const body = new TextDecoder(/charset="?([\w-]+)/i.exec(type)?.[1]).decode(bytes);
  const text = workspace.mask(!raw && /^text\/html|xhtml/i.test(type) ? await plainText(body, response.url) : body);
  if (response.ok) return text;
  throw new HeddleError(
    'RUN-001',
    `${url} answered ${response.status} ${response.statusText}.\n${clip(text, 2000)}`.trim(),
  );
}

/** Node's `fetch` says only "fetch failed", and keeps the reason in the cause. */
export function networkFault(error: unknown): string {
  const cause = error instanceof TypeError ? (error.cause as NodeJS.ErrnoException | undefined) : undefined;
  return cause?.message || cause?.code || messageOf(error);
}

export const fetchPage = {
  async run(args: Args, context: ToolContext): Promise<string> {
    const timeout = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
    try {
      return textFrom(await read(args, context, AbortSignal.any([context.signal, timeout])), args);
    } catch (error) {
      if (error instanceof HeddleError || context.signal.aborted) throw error;
      const why = timeout.aborted ? `it took more than ${TIMEOUT_SECONDS} seconds` : networkFault(error);
      throw new HeddleError('RUN-001', `Cannot fetch ${args.url}: ${why}.`);
    }
  },
  present: (text: string, args: Args): string => pageOfText(text, args) || '[The page is empty.]',
};
