import type { Decision, Draft, StepOutcome } from '../journal/events.ts';
import { DRAFT, WORKTREE } from '../journal/fold-steps.ts';
import { HeddleError } from '../program/errors.ts';
import { conditionFor } from '../program/routes.ts';
import { recall, warn } from './effects.ts';
import { gateAfter } from './gates.ts';
import { mergePatch, writerName } from './merging.ts';
import { emit, type Visit } from './run.ts';
import { caught, failed } from './visit.ts';
import type { Worktree, Writers } from './writer-ports.ts';

type Body<V> = (visit: V) => Promise<StepOutcome>;

/** What a writer did, after which its worktree is no longer needed. */
interface Work {
  outcome: StepOutcome;
  draft: Draft;
}

const WORK = 'worktree:work';

/** After these the step is visited again, and goes on from its draft. */
const UNFINISHED = new Set<StepOutcome['request']>(['needs_input', 'no_route', 'truncated']);

function known<T>({ node }: Visit, key: string): T | undefined {
  return node.effects[key]?.outcome?.value as T | undefined;
}

/** An earlier attempt or visit may have left a draft to go on from. */
async function open(visit: Visit, writers: Writers): Promise<{ start: Draft; worktree: Worktree }> {
  const name = writerName(visit);
  const start = await recall(visit, WORKTREE, 'fact', async () => {
    const earlier = known<Draft>(visit, DRAFT) ?? visit.draft;
    const base = earlier?.base ?? (await writers.snapshot());
    const tree = earlier?.tree ?? base;
    await writers.checkOut(name, tree);
    return { base, tree };
  });
  const worktree = await writers.find(name);
  if (worktree) return { start, worktree };
  const message = `The worktree of ${visit.node.address} is gone, with what was written in it. Fork the run to do that again.`;
  throw new HeddleError('RUN-009', message);
}

async function work<V extends Visit>(visit: V, writers: Writers, body: Body<V>): Promise<Work> {
  const { start, worktree } = await open(visit, writers);
  const { base } = start;
  const inside: V = {
    ...visit,
    step: { ...visit.step, isolation: undefined },
    workspace: worktree.workspace,
    changes: async () => visit.workspace.diff(base, await worktree.snapshot()),
    fresh: visit.fresh || visit.draft !== undefined,
    sideBySide: false,
    apart: false,
    draft: undefined,
  };
  // A reused outcome still tells of the worktree that it had in the other run.
  const outcome = { ...(await caught(inside, () => body(inside))), merged: undefined, draft: undefined };
  const draft = { base, tree: await worktree.snapshot() };
  const { address, kind } = visit.node;
  // A retried call keeps its finished steps, so it has to keep what they wrote. An agent starts afresh.
  if (kind !== 'agent') emit(visit, { type: 'effect.finished', address, key: DRAFT, kind: 'fact', value: draft });
  emit(visit, { type: 'effect.finished', address, key: WORK, kind: 'fact', value: { outcome, draft } });
  return { outcome, draft };
}

/** The step's own gate is asked before the merge. Routing finds its decision made. */
async function isTurnedDown(visit: Visit, { outcome, draft }: Work): Promise<boolean> {
  const { step, workspace } = visit;
  const retreats = outcome.result === 'rejected' && conditionFor(step, 'rejected') !== undefined;
  if (!step.gate || step.gate.before || outcome.request || retreats) return false;
  const changes = (): Promise<string> => workspace.diff(draft.base, draft.tree);
  return (await gateAfter({ ...visit, changes }, step.gate, outcome)).kind !== 'approve';
}

function afterDecision({ outcome, draft }: Work, decision: Decision | undefined): StepOutcome {
  const said = decision?.feedback;
  if (decision?.kind !== 'reject') {
    const feedback = said ? [...(outcome.feedback ?? []), said] : outcome.feedback;
    return { ...outcome, feedback, merged: true, usedWorkspace: true };
  }
  if (said) return { ...outcome, request: 'redo', reason: said, draft };
  return { status: 'skipped', result: 'rejected', value: null, report: outcome.report, request: 'refused' };
}

async function conclude(visit: Visit, writers: Writers, done: Work): Promise<StepOutcome> {
  const { outcome, draft } = done;
  if (outcome.error || outcome.request === 'terminate') return outcome;
  if (UNFINISHED.has(outcome.request)) return { ...outcome, draft };
  const turnedDown = await isTurnedDown(visit, done);
  if (draft.tree === draft.base) return { ...outcome, merged: true };
  let patch: Uint8Array | undefined;
  const kept = (): string => (patch ? `The patch is kept in ${writers.keep(writerName(visit), patch)}` : '');
  try {
    patch = await visit.activity.work(visit.signal, () => writers.seal(draft));
    const result = turnedDown ? { ...outcome, draft } : afterDecision(done, await mergePatch(visit, writers, patch));
    if (!result.merged) warn(visit, `Its changes were rejected. ${kept()}`);
    return result;
  } catch (thrown) {
    const { address } = visit.node;
    const { code, message: cause } = visit.run.failureOf(thrown);
    const message = `Nothing was merged. ${cause}\n${kept()}`.trim();
    const error = { code: code === 'RUN-007' ? code : 'RUN-009', message, address } as const;
    return failed(error, { report: [outcome.report, message].filter(Boolean).join('\n\n') });
  }
}

/** One attempt of a step in a worktree of its own, whose changes are merged if it succeeds. */
export async function isolated<V extends Visit>(visit: V, body: Body<V>): Promise<StepOutcome> {
  const { run, step, workspace } = visit;
  const writers = await workspace.writers();
  if (!writers) {
    const message = `${step.name} needs a worktree, and git does not watch ${workspace.root}. Run "git init" there.`;
    throw new HeddleError('RUN-009', message);
  }
  let isFault = false;
  try {
    return await conclude(visit, writers, known<Work>(visit, WORK) ?? (await work(visit, writers, body)));
  } catch (thrown) {
    isFault = !(thrown instanceof HeddleError) || thrown.code === 'STORE-001';
    throw thrown;
  } finally {
    // A run that is only paused, or that a fault is about to stop, goes on in it.
    if (!run.halted && !isFault) await run.recorder.sync().then(() => writers.remove(writerName(visit)));
  }
}
