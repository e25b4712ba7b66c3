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

/** Does a step's work, unless the run is a fork that can take over its outcome. */
export async function unlessReused(
  visit: Visit,
  work: { context: unknown; once?: boolean },
  perform: () => Promise<StepOutcome>,
): Promise<StepOutcome> {
  const { run, node } = visit;
  const fingerprint = fingerprintOf(visit, visit.step.hash, work.context);
  if (run.state.start.fork && node.attempt === 1) {
    const { precedent } = run.host;
    if (work.once) {
      const names = [node.identity ?? node.address, fingerprint];
      const ranBefore = await recall(visit, 'precedent', 'fact', () =>
        names.some((name) => precedent?.performed.has(name)),
      );
      if (ranBefore) await holdBeforeRepeat(visit, 'fork', 'has run in a run that this one is a fork of');
    } else if (!visit.fresh) {
      const earlier = await recall(visit, 'precedent', 'fact', () => precedentFor(visit, fingerprint));
      if (earlier) return { ...earlier, reused: true };
    }
  }
  return { fingerprint, ...(await perform()) };
}
