import { isDecided, isFinished } from '../journal/state.ts';
import type { HoldView, RunSummary } from '../journal/views.ts';
import { parseBudget } from '../program/budget-text.ts';
import { HeddleError } from '../program/errors.ts';
import { typedValue } from '../program/typed-text.ts';
import type { DriveOptions } from '../project/api.ts';
import { ForgeError } from '../tools/github/client.ts';
import type { Command } from './commands.ts';
import { driving, statusReply } from './driving.ts';
import { refusal } from './notices.ts';
import type { Order } from './orders.ts';
import { refuse, runMentioned, type Scene, startRun } from './starting.ts';
import type { Thread } from './thread.ts';

/** Comment ids, and not clocks, say whether a person could have seen what they are answering. */
function requireSeen({ memory }: Thread, { id }: Order, addresses: string[]): void {
  const unseen = addresses.find((address) => (memory.get(`hold/${address}`)?.comment ?? Infinity) > id);
  if (unseen === undefined) return;
  refuse(
    `That comment is older than the notice of ${unseen || 'this stop'}. Read the notice, and write the command again.`,
  );
}

/** Logins are the same in any case, so `by` gets the spelling that the workflow has. */
function spelled(by: string | undefined, hold: HoldView | undefined): string | undefined {
  return hold?.approvers?.find((login) => login.toLowerCase() === by?.toLowerCase()) ?? by;
}

async function goOn(
  thread: Thread,
  order: Order,
  command: Command,
  summary: RunSummary,
  drive: DriveOptions,
): Promise<unknown> {
  const { run, holds, status } = summary;
  const project = thread.relay.project((await thread.job.definitions()).root);
  if (command.kind === 'resume') {
    const released = holds.filter((hold) => !isDecided(hold)).map(({ address }) => address);
    const needsDecision = status === 'held' && released.length === 0 && !command.budget;
    const stop = thread.memory.get('stop');
    // A run that does go on delivers at its next stop.
    if (
      stop &&
      thread.memory.get('isUndelivered') &&
      (needsDecision || status === 'succeeded' || status === 'cancelled')
    )
      return thread.memory.set('stop', { ...stop, isAnnounced: false, askedBy: order.id });
    if (needsDecision) {
      refuse(
        'Resuming passes no gate or question. Write "/heddle approve gate", "/heddle reject gate" or "/heddle answer VALUE".',
      );
    }
    requireSeen(thread, order, status === 'failed' ? [''] : released);
    const budget = command.budget === undefined ? undefined : parseBudget([command.budget]);
    return project.resume(run, { ...drive, by: order.by, feedback: command.feedback, budget });
  }
  if (command.kind !== 'approve' && command.kind !== 'reject' && command.kind !== 'answer') {
    // A cancel that reached the job at work has been obeyed already.
    return status === 'cancelled' || project.cancel(run, { by: order.by });
  }
  const { at } = command;
  const hold =
    at === undefined && holds.length > 1
      ? undefined
      : holds.find((each) => isDecided(each) && (at ?? each.address) === each.address);
  if (hold) requireSeen(thread, order, [hold.address]);
  const options = { ...drive, at, by: spelled(order.by, hold) };
  if (command.kind === 'answer') return project.answer(run, typedValue(hold?.schema ?? {}, command.value), options);
  return project[command.kind](run, { ...options, feedback: command.feedback });
}

async function carryOut(thread: Thread, scene: Scene, order: Order): Promise<unknown> {
  const { command } = order;
  const summary = await thread.summary();
  if (command.kind === 'malformed') return refuse(command.problem);
  if (command.kind === 'status') return thread.draft(statusReply(thread, order, summary));
  if (command.kind === 'run')
    return driving(thread, order, (drive) => startRun(thread, scene, order, { ...command, ...drive }));
  if (command.kind === 'mention') {
    const name = await runMentioned(thread.job, command);
    if (name !== undefined && summary && !isFinished(summary.status)) {
      refuse(
        `${summary.workflow} is under way here. Write "/heddle cancel" to end it, or "/heddle ${name}" to replace it.`,
      );
    }
    return name && driving(thread, order, (drive) => startRun(thread, scene, order, { name, ...drive }));
  }
  if (!summary) return refuse('No run has been started here.');
  return driving(thread, order, (drive) => goOn(thread, order, command, summary, drive));
}

/** That an order is dealt with is pushed together with what it did, or with the reply that refuses it. */
export async function obey(thread: Thread, scene: Scene, order: Order): Promise<void> {
  const { memory, relay } = thread;
  memory.set('cursor', order.id);
  const [current, stalls] = [memory.get('current'), memory.get('stalls')];
  try {
    await carryOut(thread, scene, order);
  } catch (error) {
    if (!(error instanceof HeddleError) || error instanceof ForgeError || error.code === 'STORE-001') throw error;
    if (!relay.has(memory.get('current')?.run ?? '')) memory.set('current', current);
    memory.set('stalls', stalls);
    thread.draft({ id: `reply.${order.id}`, body: refusal(`${error.code}: ${error.message}`) });
  }
  if (thread.hasUnpushed) await relay.push();
}
