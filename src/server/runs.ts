import type { RunStatus } from '../journal/events.ts';
import type { HoldView, RunSummary } from '../journal/views.ts';
import type { Project, RunQuery } from '../project/api.ts';
import { answerInputs, fieldFor } from './forms.ts';
import type { Reading } from './reading.ts';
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

async function openHold(hold: HoldView, read: () => Promise<Reading>): Promise<OpenHold> {
  const step = hold.kind === 'human_gate' || hold.report ? (await read()).state.steps[hold.address] : undefined;
  const isAfter = step?.outcome !== undefined;
  const fields = hold.kind === 'ask' ? answerInputs(hold.schema).map(fieldFor) : [];
  return { ...hold, fields, isProse: isAfter && step.kind === 'agent', repeats: isAfter && hold.kind === 'human_gate' };
}

/** Only one hold comes whole, since each may carry a large diff. */
export async function runView(run: RunSummary, at: string | undefined, read: () => Promise<Reading>): Promise<RunView> {
  const shown = run.holds.find(({ address }) => address === at) ?? run.holds[0];
  const holds = run.holds.map(({ address, reason }) => ({ address, reason }));
  return { ...run, holds, hold: shown && (await openHold(shown, read)) };
}
