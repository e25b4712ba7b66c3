import type { Usage } from '../program/budget.ts';
import { openHolds, type RunState } from './state.ts';
import type { HoldView, RunSummary, UsageView } from './views.ts';

export function usageView(usage: Usage): UsageView {
  const { input_tokens, output_tokens, cached_tokens, agent_turns } = usage;
  const usd = usage.unpriced_tokens > 0 ? null : Math.round(usage.usd * 1e12) / 1e12;
  return { usd, input_tokens, output_tokens, cached_tokens, agent_turns };
}

/** In the order of their steps. All that waits for the run's budget waits for one thing, so it is one hold. */
function holdViews(state: RunState): HoldView[] {
  const holds = openHolds(state);
  const budget = holds.find(({ kind }) => kind === 'budget');
  return holds
    .filter((hold) => hold.kind !== 'budget' || hold === budget)
    .map(({ address, reason, kind, approvers, shown }) => ({ address, reason, kind, approvers, ...shown }));
}

export function summarise(state: RunState): RunSummary {
  const { start } = state;
  return {
    run: start.run,
    workflow: start.workflow,
    status: state.status,
    outputs: state.outputs,
    holds: holdViews(state),
    error: state.error,
    reason: state.reason,
    usage: usageView(state.usage),
    task: start.task,
    scripted: start.answers !== undefined,
    started_at: new Date(state.startedAt).toISOString(),
    duration_ms: state.drivenMs,
    workspace: start.workspace,
    branch: start.branch,
    notices: start.notices,
    warnings: state.warnings,
  };
}
