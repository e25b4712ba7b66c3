import type { Seal } from '../../journal/records.ts';
import type { Store } from '../../store/store.ts';

export const EVENT_OPENING = '{"event":';
export const SEAL_OPENING = '{"seal":';

/** `json` is the very text that was hashed, so a line can be checked without writing its JSON anew. */
export function eventLine(json: string, hash: string): string {
  return `${EVENT_OPENING}${json},"hash":"${hash}"}`;
}

export function sealLine({ run, status, events, receipt, signer, signature }: Seal): string {
  return JSON.stringify({ seal: { run, status, events, receipt, signer, signature } });
}

/** A line for each event of each frame, in the order that they happened, and then the seal if the run has finished. */
export async function* traceOf(store: Store, run: string): AsyncIterable<string> {
  const seal = await store.seal(run);
  let events = 0;
  for await (const page of store.entries(run)) {
    for (const { event, hash } of page) yield eventLine(JSON.stringify(event), hash);
    events += page.length;
  }
  // A failed run that was resumed has outgrown its seal.
  if (seal && seal.events >= events) yield sealLine(seal);
}
