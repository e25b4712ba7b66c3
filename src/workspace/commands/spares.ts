import { IDLE_MS, keepIdle, takeIdle } from './idle.ts';
import { openSupervisor, type Plan, type Started, type Streams, type Supervisor } from './supervisor.ts';

let lastEnded = Number.NEGATIVE_INFINITY;

/**
 * Starting a process holds Node up for milliseconds, so where commands come in quick succession, the supervisor of the next
 * is started while this one runs. Its sandbox is made only when its command is known.
 */
export async function superviseAhead(run: string, plan: Plan, streams: Streams): Promise<Started> {
  const key = `supervisor ${streams.stdin} ${streams.separate} ${plan.inputs?.length}`;
  const supervisor = takeIdle<Supervisor>(run, key) ?? (await openSupervisor(plan, streams));
  const started = supervisor.start(plan);
  const isBusy = performance.now() - lastEnded < IDLE_MS;
  // The streams take a turn of the event loop to end, and the command waits for that.
  const next = isBusy && new Promise(setImmediate).then(() => openSupervisor(plan, streams)).catch(() => undefined);
  const ended = started.ended.then(async (ending) => {
    lastEnded = performance.now();
    const spare = await next;
    if (spare) keepIdle(run, key, spare);
    return ending;
  });
  return { ...started, ended };
}
