import type { RunEvent } from '../../journal/events.ts';

/** Within a long step, what is done so far is pushed this often. */
const LONGEST_UNPUSHED_MS = 2 * 60_000;

/** Says when a run's events have to be pushed before it goes on. The durable unit is the step. */
export function boundaries(): (events: RunEvent[]) => 'now' | 'soon' | undefined {
  /** The steps whose intent has been pushed, each with whether a reservation was too. */
  const begun = new Map<string, boolean>();
  let pushedAt = Date.now();
  const isBoundary = (event: RunEvent): boolean => {
    if (event.type === 'step.finished' || event.type === 'step.retried') begun.delete(event.address);
    if (event.type === 'run.stopped') begun.clear();
    if (event.type !== 'effect.started') return event.type === 'run.stopped';
    const [before, reserves] = [begun.get(event.address), event.reserved !== undefined];
    begun.set(event.address, before === true || reserves);
    return before === undefined || (reserves && !before) || event.once === true;
  };
  return (events) => {
    if (events.filter(isBoundary).length > 0 || Date.now() - pushedAt > LONGEST_UNPUSHED_MS) {
      pushedAt = Date.now();
      return 'now';
    }
    // The end of a step shares the next one's push, if that comes soon.
    return events.some(({ type }) => type === 'step.finished') ? 'soon' : undefined;
  };
}
