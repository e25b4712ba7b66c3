import type { StepOutcome } from '../journal/events.ts';
import { sha256 } from '../program/digest.ts';
import { holdBeforeRepeat, recall } from './effects.ts';
import type { Run, Visit } from './run.ts';

/** Stands for a piece of work: its definition, and all that it is given. Forks and the cache go by it. */
export function fingerprintOf(visit: Visit, definition: string, context: unknown): string {
  return sha256(JSON.stringify([definition, visit.authority, context]));
}

/** By the stamp that was taken with it, so that it is asked again only when something may have changed. */
const ignoredChanges = new WeakMap<object, Promise<number>>();

/** A step that ran again may have changed only ignored files, as a build does, and the next one may read them. */
async function changedIgnoredFiles(run: Run): Promise<boolean> {
  const stamp = run.currentTree();
  const changedAt = ignoredChanges.get(stamp) ?? run.host.workspace.ignored().then((found) => found.changedAt);
  ignoredChanges.set(stamp, changedAt);
  return Math.floor(await changedAt) > run.state.startedAt;
}

async function precedentFor(visit: Visit, fingerprint: string): Promise<StepOutcome | null> {
  const { run, node } = visit;
  const earlier = run.host.precedent?.outcomes.get(node.identity ?? node.address);
  if (earlier?.fingerprint !== fingerprint) return null;
  if (!earlier.usedWorkspace) return earlier;
  const tree = run.host.precedent?.tree;
  if (tree === undefined) return null;
  const { workspace } = visit;
  const now = await (workspace === run.host.workspace ? run.currentTree() : workspace.stamp());
  return tree === now && !(await changedIgnoredFiles(run)) ? earlier : null;
}

interface Work {
  context: unknown;
  once?: boolean;
}

/** The outcome that a fork takes over, if any. A `once` step that has run before holds instead. */
async function takenOver(visit: Visit, fingerprint: string, once: boolean | undefined): Promise<StepOutcome | null> {
  const { run, node } = visit;
  if (!once) return visit.fresh ? null : recall(visit, 'precedent', 'fact', () => precedentFor(visit, fingerprint));
  const names = [node.identity ?? node.address, fingerprint];
  const hasRun = (): boolean => names.some((name) => run.host.precedent?.performed.has(name));
  if (await recall(visit, 'precedent', 'fact', hasRun)) {
    await holdBeforeRepeat(visit, 'fork', 'has run in a run that this one is a fork of');
  }
  return null;
}

/** Does a step's work, unless the run is a fork that can take over its outcome. */
export function unlessReused(visit: Visit, work: Work, perform: () => Promise<StepOutcome>): Promise<StepOutcome> {
  const fingerprint = fingerprintOf(visit, visit.step.hash, work.context);
  const anew = (): Promise<StepOutcome> => perform().then((outcome) => ({ fingerprint, ...outcome }));
  if (!visit.run.state.start.fork || visit.node.attempt > 1) return anew();
  return takenOver(visit, fingerprint, work.once).then((earlier) => (earlier ? { ...earlier, reused: true } : anew()));
}
