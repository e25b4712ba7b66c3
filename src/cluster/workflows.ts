// Temporal runs this file apart from Heddle, and replays it. Open workflows depend on the order of what it does, so a
// change to that needs `patched`.
import {
  type ActivityOptions,
  condition,
  continueAsNew,
  defineSignal,
  proxyActivities,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';

export interface Activities {
  /** Gives the milliseconds until the run needs a worker again, or null if it waits for a person or has ended. */
  shift(run: string): Promise<number | null>;
  /** Says whether the seat is closed. */
  seat(run: string, seat: string): Promise<boolean>;
}

interface Order {
  run: string;
  leaseMs: number;
}

/** An activity fails only with its worker or the database: a step's failure is in the journal. */
function activities({ leaseMs }: Order, more?: ActivityOptions): Activities {
  const retry = { initialInterval: 200, maximumInterval: leaseMs };
  return proxyActivities<Activities>({ startToCloseTimeout: '3650 days', heartbeatTimeout: leaseMs, retry, ...more });
}

/** It ends when the run holds, so a held run costs Temporal and the workers nothing. The next nudge starts another. */
export async function heddleRun(order: Order): Promise<void> {
  let isNudged = false;
  setHandler(defineSignal('nudge'), () => {
    isNudged = true;
  });
  while (!workflowInfo().continueAsNewSuggested) {
    isNudged = false;
    const rest = await activities(order).shift(order.run);
    if (rest === null && !isNudged) return;
    if (rest) await condition(() => isNudged, rest);
  }
  await continueAsNew<typeof heddleRun>(order);
}

export async function heddleItem(order: Order & { seat: string; taskQueue: string }): Promise<void> {
  const held = activities(order, { taskQueue: order.taskQueue });
  while (!(await held.seat(order.run, order.seat)));
}
