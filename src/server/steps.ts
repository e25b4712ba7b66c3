import { initialState } from '../journal/fold.ts';
import { emptyHistory, type History, remember, stepDetail } from '../journal/history.ts';
import { HeddleError } from '../program/errors.ts';
import type { Project } from '../project/api.ts';
import type { Reading } from './reading.ts';
import type { StepView } from './views.ts';
import type { Writing } from './writing.ts';

/** All that the journal says of one step, and the diff that its last hold showed. */
interface Story {
  history: History;
  diff?: string;
}

async function readUpTo(project: Project, story: Story, last: number): Promise<void> {
  const { history } = story;
  const { state } = history;
  if (state.seq >= last) return;
  for await (const event of project.events(state.start.run, { after: state.seq })) {
    // Another request may be reading too.
    if (event.seq <= state.seq) continue;
    remember(history, { event, hash: '' });
    if (event.type === 'hold.opened' && event.hold.address === history.focus) {
      story.diff = event.hold.shown.diff || story.diff;
    }
    if (event.seq >= last) return;
  }
}

/** A story is read from the start of the journal. The last one is kept, so that watching a step reads only what is new. */
export function stepViewer(
  project: Project,
  writing: Writing,
): (reading: Reading, address: string) => Promise<StepView> {
  let kept: Story | undefined;
  return async ({ visits, state, rowOf }, address) => {
    const { run } = state.start;
    const visit = visits.get(address);
    if (!visit?.above) throw new HeddleError('RUN-011', `The run ${run} has no step at "${address}".`);
    const row = rowOf(visit);
    const all = visit.above.byName?.get(visit.name) ?? [];
    const at = all.indexOf(visit);
    const siblings = { at, count: all.length, previous: all[at - 1]?.address, next: all[at + 1]?.address };
    const written = row.status === 'running' ? (visit.written ?? '') + writing.at(run, address) : undefined;
    if (kept?.history.focus !== address || kept.history.state.start.run !== run) {
      kept = { history: emptyHistory(initialState(state.start), address) };
    }
    const story = kept;
    await readUpTo(project, story, visit.changed);
    const detail = stepDetail(story.history);
    if (!detail) throw new HeddleError('RUN-011', `The run ${run} has been removed.`);
    return { ...detail, diff: story.diff, ...row, siblings, written };
  };
}
