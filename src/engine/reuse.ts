import type { StepOutcome } from '../journal/events.ts';
import { sha256 } from '../program/digest.ts';
import { holdBeforeRepeat, recall } from './effects.ts';
import type { Visit } from './run.ts';

/** Stands for a piece of work: its definition, and all that it is given. Forks and the cache go by it. */
export function fingerprintOf(visit: Visit, definition: string, context: unknown): string {
  return sha256(JSON.stringify([definition, visit.authority, context]));
}

async function precedentFor(visit: Visit, fingerprint: string): Promise<StepOutcome | null> {
  const { run, node } = visit;
  const earlier = run.host.precedent?.outcomes.get(node.identity ?? node.address);
  if (earlier?.fingerprint !== fingerprint) return null;
  if (!earlier.usedWorkspace) return earlier;
  const tree = run.host.precedent?.tree;
  if (tree === undefined) return null;
  const { workspace } = visit;
  return tree === (await (workspace === run.host.workspace ? run.currentTree() : workspace.stamp())) ? earlier : null;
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
      const ranBefore = await recall(
        visit,
        'precedent',
        'fact',
        () => precedent?.performed.has(node.identity ?? node.address) ?? false,
      );
      if (ranBefore) await holdBeforeRepeat(visit, 'fork', 'has run in the run that this one is a fork of');
    } else if (!visit.fresh) {
      const earlier = await recall(visit, 'precedent', 'fact', () => precedentFor(visit, fingerprint));
      if (earlier) return { ...earlier, reused: true };
    }
  }
  return { fingerprint, ...(await perform()) };
}
