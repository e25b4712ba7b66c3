/** This process's side of a lease on a server. */
export interface Tenure {
  /** Aborts once the lease may have passed to another, which is never later than the server thinks. */
  lapsed: AbortSignal;
  end(): void;
}

/** `since` is when the lease was asked for, by `performance.now`. `renew` says whether it still stood. */
export function keepUp(since: number, leaseMs: number, renew: () => Promise<boolean>): Tenure {
  const lapse = new AbortController();
  let expiry: NodeJS.Timeout | undefined;
  const extend = (from: number): void => {
    clearTimeout(expiry);
    expiry = setTimeout(() => lapse.abort(), from + leaseMs - performance.now()).unref();
  };
  let isOver = false;
  const timer = setInterval(() => {
    const asked = performance.now();
    renew().then(
      (stands) => isOver || (stands ? extend(asked) : lapse.abort()),
      // The next renewal may reach the server, and the expiry covers the case that none does.
      () => {},
    );
  }, leaseMs / 6).unref();
  extend(since);
  return {
    lapsed: lapse.signal,
    end(): void {
      isOver = true;
      clearInterval(timer);
      clearTimeout(expiry);
    },
  };
}

/** SQL for the end of a lease that starts now, by the server's clock. `ms` is a parameter. */
export function fromNow(ms: string): string {
  return `now() + ${ms} * interval '1 millisecond'`;
}
