import { rootOf, traceId } from '../journal/chain.ts';
import type { Receipt } from '../journal/events.ts';
import { type Chain, type FrameState, type RunState, stepsInside } from '../journal/state.ts';
import type { Run } from './run.ts';

export function receiptOf(state: RunState, frame: FrameState, outcome: Receipt['outcome']): Receipt {
  const chain = state.chains[frame.address] as Chain;
  return {
    frame: frame.address,
    workflow: frame.workflow,
    semantic_hash: frame.hash,
    plan_id: frame.planId,
    trace_id: traceId(state.start.run, frame.address),
    chain_head: chain.head,
    outcome,
    children: rootOf(chain.children),
  };
}

/** Puts a frame's receipt in its caller's chain. */
export function returnFrame({ state, recorder }: Run, frame: FrameState, outcome: Receipt['outcome']): void {
  const call = state.steps[frame.address];
  if (call) recorder.emit(call.frame, { type: 'frame.returned', receipt: receiptOf(state, frame, outcome) });
}

/** Returns the frames that were cut short inside an address. A step that has ended has done that for its own. */
export function abandonInside(run: Run, address: string): void {
  for (const step of stepsInside(run.state, address)) if (!step.outcome) abandonFrames(run, step.address);
}

/**
 * Returns the frames that were cut short at or inside an address, so that receipts cover every event. Nothing may
 * return to a frame that has itself returned, since no receipt would cover that.
 */
export function abandonFrames(run: Run, top: string): void {
  const frame = run.state.frames[top];
  if (frame?.outcome) return;
  abandonInside(run, top);
  if (frame) returnFrame(run, frame, 'cancelled');
}
