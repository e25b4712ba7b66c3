import { pipeline, Readable, type Transform } from 'node:stream';
import { onAbort } from '../../engine/abort.ts';

export interface Post {
  headers: Record<string, string>;
  body: string | Buffer;
  signal: AbortSignal;
}

type Dispatcher = NonNullable<RequestInit['dispatcher']>;
type Body = ReadableStream<Uint8Array>;

/** Where every copy of undici, Node's among them, keeps the client that has the process's proxies and certificates. */
const DISPATCHER = Symbol.for('undici.globalDispatcher.1');
const NO_CONTENT = 204;

/** The client beneath Node's `fetch`. None where a program has put in a `fetch` of its own, which must see every call. */
export function nodeDispatcher(): Dispatcher | undefined {
  const isNodes = String(fetch).includes('internal/deps/undici');
  return isNodes ? (Reflect.get(globalThis, DISPATCHER) as Dispatcher | undefined) : undefined;
}

/** Like `fetch`, it forgives a missing end, and passes on a body whose coding it does not know. */
function decoded(body: Body, encoding: string | null): Body {
  if (!encoding) return body;
  const { constants, createBrotliDecompress, createUnzip } = process.getBuiltinModule('node:zlib');
  const decoderFor = (coding: string): Transform | undefined => {
    if (coding === 'br') return createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH });
    return /^(gzip|x-gzip|deflate)$/.test(coding) ? createUnzip({ finishFlush: constants.Z_SYNC_FLUSH }) : undefined;
  };
  return encoding.split(',').reduceRight((coded, coding) => {
    const decoder = decoderFor(coding.trim().toLowerCase());
    return decoder ? ReadableStream.from<Uint8Array>(pipeline(Readable.from(coded), decoder, () => {})) : coded;
  }, body);
}

function responseOf(status: number, statusText: string, rawHeaders: Buffer[], body: Body | null): Response {
  const headers = new Headers();
  const texts = rawHeaders.map((bytes) => bytes.toString('latin1'));
  for (let at = 0; at < texts.length; at += 2) headers.append(texts[at] as string, texts[at + 1] as string);
  const response = new Response(body && decoded(body, headers.get('content-encoding')), { headers });
  // The constructor refuses some of what a server may put in its status line.
  const line = { status: { value: status }, statusText: { value: statusText }, ok: { value: status < 300 } };
  return Object.defineProperties(response, line);
}

/** One POST, with the headers and errors of `fetch`, which takes longer over its own objects than the exchange does. */
export function dispatch(dispatcher: Dispatcher, url: URL, { headers, body, signal }: Post): Promise<Response> {
  signal.throwIfAborted();
  const usual = {
    accept: '*/*',
    'accept-language': '*',
    'sec-fetch-mode': 'cors',
    'accept-encoding': url.protocol === 'https:' ? 'br, gzip, deflate' : 'gzip, deflate',
  };
  return new Promise((resolve, reject) => {
    let reply: ReadableStreamDefaultController<Uint8Array> | undefined;
    let hangUp: (() => void) | undefined;
    const fail = (error: unknown): void => {
      stopListening();
      reject(error);
      reply?.error(error);
    };
    const stopListening = onAbort(signal, () => {
      fail(signal.reason);
      hangUp?.();
    });
    dispatcher.dispatch(
      { origin: url.origin, path: url.pathname + url.search, method: 'POST', headers: { ...headers, ...usual }, body },
      {
        onConnect(abort) {
          hangUp = () => abort();
          if (signal.aborted) abort();
        },
        onHeaders(status, raw, _resume, statusText) {
          if (status < 200) return true;
          const start = (controller: typeof reply): void => void (reply = controller);
          const stream = status === NO_CONTENT ? null : new ReadableStream<Uint8Array>({ start, cancel: hangUp });
          resolve(responseOf(status, statusText, raw, stream));
          return true;
        },
        onData(chunk) {
          reply?.enqueue(chunk);
          return true;
        },
        onComplete() {
          stopListening();
          reply?.close();
        },
        onError: (cause) => fail(new TypeError(reply ? 'terminated' : 'fetch failed', { cause })),
      },
    );
  });
}
