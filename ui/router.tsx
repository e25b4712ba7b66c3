import { type AnchorHTMLAttributes, type MouseEvent, type ReactNode, useEffect, useSyncExternalStore } from 'react';

export type Query = Record<string, string | string[] | undefined>;

function subscribe(listener: () => void): () => void {
  addEventListener('popstate', listener);
  return () => removeEventListener('popstate', listener);
}

export function usePlace(): URL {
  return new URL(useSyncExternalStore(subscribe, () => location.href));
}

export function useParam(name: string): string | undefined {
  return usePlace().searchParams.get(name) ?? undefined;
}

export function go(to: string, { replace = false } = {}): void {
  const leaves = new URL(to, location.href).pathname !== location.pathname;
  history[replace ? 'replaceState' : 'pushState'](null, '', to);
  dispatchEvent(new PopStateEvent('popstate'));
  if (!leaves) return;
  scrollTo(0, 0);
  document.querySelector('main')?.focus({ preventScroll: true });
}

export function withQuery(path: string, query: Query, base = ''): string {
  const params = new URLSearchParams(base);
  for (const [name, values] of Object.entries(query)) {
    params.delete(name);
    for (const value of [values].flat()) if (value) params.append(name, value);
  }
  return params.size > 0 ? `${path}?${params.toString()}` : path;
}

/** The present address, with some of its query changed. */
export function here(query: Query): string {
  return withQuery(location.pathname, query, location.search);
}

export function workflowPath(name: string): string {
  return `/workflows/${encodeURIComponent(name)}`;
}

export function useTitle(title: string | undefined): void {
  useEffect(() => {
    document.title = title ? `${title} · Heddle` : 'Heddle';
  }, [title]);
}

export function Link({ to, ...rest }: AnchorHTMLAttributes<HTMLAnchorElement> & { to: string }): ReactNode {
  function follow(event: MouseEvent): void {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(to);
  }
  return <a {...rest} href={to} onClick={follow} />;
}
