import type { RunStatus } from '../journal/events.ts';
import type { RunState, StepState } from '../journal/state.ts';
import type { HoldView, RunSummary } from '../journal/views.ts';
import type { Project, RunQuery } from '../project/api.ts';
import { answerInputs, fieldFor } from './forms.ts';
import type { OpenHold, RunList, RunRow, RunView } from './views.ts';

const PAGE_RUNS = 25;
const LONGEST_LINE = 300;
const UNFINISHED: RunStatus[] = ['held', 'running', 'interrupted'];

function rowOf({ run, workflow, status, usage, scripted, started_at, duration_ms, task, holds }: RunSummary): RunRow {
  const briefs = holds.map(({ address, kind, message }) => ({
    address,
    kind,
    message: message.slice(0, LONGEST_LINE),
  }));
  const title = task.trim().slice(0, LONGEST_LINE);
  return { run, workflow, status, usage, scripted, started_at, duration_ms, title, holds: briefs };
}

export async function runList(project: Project, query: RunQuery): Promise<RunList> {
  const found = await project.runs({ ...query, limit: PAGE_RUNS + 1 });
  const runs = found.slice(0, PAGE_RUNS).map(rowOf);
  return { runs, older: found.length > PAGE_RUNS ? runs.at(-1)?.run : undefined };
}

/** A run may wait for a person in one branch while another goes on, and an interrupted one waits to be resumed. */
export async function inboxOf(project: Project): Promise<RunList> {
  const unfinished = await project.runs({ statuses: UNFINISHED });
  return { runs: unfinished.filter(({ status, holds }) => status !== 'running' || holds.length > 0).map(rowOf) };
}

function openHold(hold: HoldView, step: StepState | undefined): OpenHold {
  const isAfter = step?.outcome !== undefined || hold.kind === 'merge';
  const fields = hold.kind === 'ask' ? answerInputs(hold.schema).map(fieldFor) : [];
  return { ...hold, fields, isProse: isAfter && step?.kind === 'agent', repeats: isAfter };
}

/** Only one hold comes whole, since each may carry a large diff. */
export function runView(run: RunSummary, at: string | undefined, state?: RunState): RunView {
  const shown = run.holds.find(({ address }) => address === at) ?? run.holds[0];
  return {
    ...run,
    holds: run.holds.map(({ address, reason }) => ({ address, reason })),
    hold: shown && openHold(shown, state?.steps[shown.address]),
    duration_ms: state?.drivenMs ?? run.duration_ms,
    steering: state?.steering.map(({ text }) => text) ?? [],
  };
}
