import { useEffect, useState, useSyncExternalStore } from 'react';
import type { Failure } from '../src/program/errors.ts';
import type { Order } from '../src/server/views.ts';

export type Problem = Omit<Failure, 'code'> & { code?: string };
type Reply<T> = { data?: T; problem?: Problem };
type Connection = 'up' | 'down' | 'locked';

const TOKEN = 'heddle-token';
const changes = new EventTarget();
let connection: Connection = 'up';

/** Moves the link's token out of the address bar, to where only this origin can read it. */
export function takeToken(): boolean {
  const token = /^#token=([\w-]+)$/.exec(location.hash)?.[1];
  if (!token) return false;
  localStorage.setItem(TOKEN, token);
  history.replaceState(null, '', location.pathname + location.search);
  return true;
}

function listenTo(name: string): (listener: () => void) => () => void {
  return (listener) => {
    changes.addEventListener(name, listener);
    return () => changes.removeEventListener(name, listener);
  };
}

const onConnection = listenTo('connection');
const onOrder = listenTo('order');

export function useConnection(): Connection {
  return useSyncExternalStore(onConnection, () => connection);
}

async function request(
  path: string,
  headers: Record<string, string>,
  init?: RequestInit,
): Promise<Response | undefined> {
  const authorization = `Bearer ${localStorage.getItem(TOKEN)}`;
  const response = await fetch(`/api${path}`, { ...init, headers: { ...headers, authorization } }).catch(
    () => undefined,
  );
  connection = !response ? 'down' : response.status === 401 ? 'locked' : 'up';
  changes.dispatchEvent(new Event('connection'));
  return response;
}

async function replyOf<T>(response: Response | undefined): Promise<Reply<T>> {
  const body: unknown = await response?.json().catch(() => undefined);
  if (body === undefined) return { problem: { message: 'The server gave no answer. Is "heddle ui" still running?' } };
  return response?.ok ? { data: body as T } : { problem: (body as { error: Problem }).error };
}

/** Asks again after each order, and every `pauseMs` while the tab shows. The last reply stands until the next. */
export function useApi<T>(path: string, pauseMs = 3000): Reply<T> {
  const [reply, setReply] = useState<Reply<T>>({});
  useEffect(() => {
    let [version, turn, timer] = ['', 0, 0];
    async function ask(): Promise<void> {
      const mine = ++turn;
      clearTimeout(timer);
      const response = await request(path, version ? { 'if-none-match': version } : {});
      const fresh = response && response.status !== 304 ? await replyOf<T>(response) : undefined;
      if (mine !== turn) return;
      if (fresh) {
        version = (fresh.data && response?.headers.get('etag')) || '';
        setReply(fresh);
      }
      if (!document.hidden) timer = window.setTimeout(again, pauseMs);
    }
    const again = (): void => void ask();
    const stopListening = onOrder(again);
    document.addEventListener('visibilitychange', again);
    again();
    return () => {
      turn++;
      clearTimeout(timer);
      stopListening();
      document.removeEventListener('visibilitychange', again);
    };
  }, [path, pauseMs]);
  return reply;
}

/** `send` gives the run's id, or nothing where the order was refused. */
export function useOrder(): { send: (order: Order) => Promise<string | undefined>; busy: boolean; problem?: Problem } {
  const [{ busy, problem }, setState] = useState<{ busy: boolean; problem?: Problem }>({ busy: false });
  async function send(order: Order): Promise<string | undefined> {
    setState({ busy: true });
    const init = { method: 'POST', body: JSON.stringify(order) };
    const reply = await replyOf<{ run: string }>(
      await request('/orders', { 'content-type': 'application/json' }, init),
    );
    setState({ busy: false, problem: reply.problem });
    changes.dispatchEvent(new Event('order'));
    return reply.data?.run;
  }
  return { send, busy, problem };
}
