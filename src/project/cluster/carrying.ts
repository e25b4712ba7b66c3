import type { Letter } from '../../journal/records.ts';
import type { TimedLease } from '../../store/postgres/leases.ts';
import type { Lease } from '../../store/store.ts';
import type { Capture } from '../../workspace/transfer/transfer.ts';
import type { Luggage } from './luggage.ts';
import type { Writes } from './writes.ts';

interface Load {
  luggage: Luggage;
  writes: Writes;
  /** The workspace that the run started in, which is the one that people know. */
  workspace: string;
  /** The letter that the run is taken up with. */
  obeyed?: Letter;
}

/** A lease whose commits also hold the workspace, and the time at which the run next needs a worker. */
export function carrying(lease: TimedLease, { luggage, writes, workspace, obeyed }: Load): Lease {
  let answered = obeyed ? [obeyed.id] : [];
  let isPaused = false;
  return {
    release: () => lease.release(),
    async inbox() {
      const letters = await lease.inbox();
      isPaused ||= letters.some(({ request }) => request.type === 'pause');
      return letters.filter(({ id }) => id !== obeyed?.id);
    },
    async append(batch) {
      const events = batch.entries.map(({ event }) => event);
      const stop = events.find((event) => event.type === 'run.stopped');
      // Only a person interrupts a run. Whatever else stopped it, another worker goes on.
      const goesOn = !stop || (stop.status === 'interrupted' && !isPaused);
      const wake = goesOn ? (stop?.wake ?? 0) : stop.status === 'held' ? stop.wake : undefined;
      const summary = batch.summary && { ...batch.summary, workspace };
      if (summary && goesOn) summary.status = 'running';
      const handled = [...answered, ...(batch.handled ?? [])];
      answered = [];
      const parcel = writes.isDue(events) ? await luggage.pack() : undefined;
      await lease.append({ ...batch, summary, handled, parcel, wake });
      if (parcel) luggage.last = { place: parcel.place, capture: JSON.parse(parcel.capture) as Capture };
      luggage.isPrepared ||= events.some(({ type }) => type === 'run.prepared');
    },
  };
}
