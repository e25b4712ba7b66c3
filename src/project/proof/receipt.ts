import { type Hop, ownDigest, receiptDigest, siblingsOf } from '../../journal/chain.ts';
import type { Receipt } from '../../journal/events.ts';
import type { Seal } from '../../journal/records.ts';
import type { Proof } from '../../journal/seal.ts';
import { isFinished } from '../../journal/state.ts';
import { HeddleError } from '../../program/errors.ts';
import type { JsonObject } from '../../schema/json.ts';
import type { Store } from '../../store/store.ts';

const FRAMES_NAMED = 8;

/** A frame's latest receipt, and its place among those that have returned to its caller. */
interface Return {
  receipt: Receipt;
  caller: string;
  leaves: string[];
  index: number;
}

/** Keeps only what lies on the way from the root to `frame`: the address of each caller starts that of its callee. */
async function returnsAbove(store: Store, { run, events }: Seal, frame: string): Promise<Map<string, Return>> {
  const leavesOf = new Map<string, string[]>();
  const returns = new Map<string, Return>();
  const some = new Set<string>();
  for await (const page of store.entries(run)) {
    for (const { event } of page) {
      if (event.type !== 'frame.returned' || event.seq > events) continue;
      const { receipt, frame: caller } = event;
      if (some.size < FRAMES_NAMED) some.add(receipt.frame);
      if (!frame.startsWith(caller)) continue;
      const leaves = leavesOf.get(caller) ?? [];
      leavesOf.set(caller, leaves);
      const index = leaves.push(receiptDigest(receipt)) - 1;
      if (frame.startsWith(receipt.frame)) returns.set(receipt.frame, { receipt, caller, leaves, index });
    }
  }
  if (returns.has(frame)) return returns;
  const hint = some.size > 0 ? `Name a call that ran, such as ${[...some].join(', ')}.` : 'No call ran in it.';
  throw new HeddleError('RUN-011', `The run ${run} has no frame ${frame}. ${hint}`);
}

async function proofOf(store: Store, seal: Seal, frame: string): Promise<Proof> {
  const returns = await returnsAbove(store, seal, frame);
  const own = returns.get(frame) as Return;
  const path: Hop[] = [];
  for (let inner: Return | undefined = own; inner; inner = returns.get(inner.caller)) {
    const caller = returns.get(inner.caller)?.receipt ?? seal.receipt;
    path.push(...siblingsOf(inner.leaves, inner.index), { caller: ownDigest(caller) });
  }
  return { ...seal, receipt: own.receipt, path };
}

/** The signed receipt of a finished run; or that of one frame, with nothing but digests of the others. */
export async function receiptFor(store: Store, run: string, frame?: string): Promise<JsonObject> {
  const [summary, seal] = [await store.summary(run), await store.seal(run)];
  if (!seal || !summary || !isFinished(summary.status)) {
    const message = `The run ${run} has not finished, so it has no receipt yet. "heddle show ${run}" says where it is.`;
    throw new HeddleError('RUN-011', message);
  }
  return (frame ? await proofOf(store, seal, frame) : seal) as unknown as JsonObject;
}
