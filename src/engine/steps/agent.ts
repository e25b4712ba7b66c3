import type { StepOutcome } from '../../journal/events.ts';
import { type AgentStep, workflowOf } from '../../program/program.ts';
import { USED_WORKSPACE } from '../effects.ts';
import { timed } from '../limits.ts';
import type { Turn, TurnReply } from '../ports.ts';
import { unlessReused } from '../reuse.ts';
import type { Visit } from '../run.ts';
import { scopeOf } from '../scope.ts';
import { Slot } from '../slots.ts';
import { turnAt } from '../turns.ts';
import { succeeded } from '../visit.ts';
import { hookArguments, runPostHooks, runPreHooks } from './hooks.ts';
import { turnOf } from './turn.ts';

const REQUESTS = {
  advance: undefined,
  loop: 'loop',
  hold: 'needs_input',
  terminate: 'terminate',
  truncated: 'truncated',
} as const;

function outcomeFrom(turn: Turn, reply: TurnReply): StepOutcome {
  const { report, result, fields, complexity, pin, reason, conversation } = reply;
  const silent = result === undefined && turn.verdicts.required;
  const request = REQUESTS[reply.status] ?? (silent ? 'no_route' : undefined);
  const value = turn.step.returns ? reply.value : report;
  return succeeded(value, {
    result: result ?? 'pass',
    report,
    fields,
    complexity,
    pin,
    reason,
    request,
    conversation,
    feedback: [],
  });
}

/** The inputs are read after the `pre_hook`, which may be what makes them ready. */
async function takeTurn(visit: Visit<AgentStep>): Promise<StepOutcome> {
  const { step, run, node, frame } = visit;
  if (step.preHooks.length > 0) await runPreHooks(visit);
  const turn = await turnOf(visit);
  const hooks = step.preHooks.length + step.postHooks.length > 0 ? await hookArguments(visit) : undefined;
  const context = [{ ...turn, step: undefined }, hooks, run.state.start.setting, step.continued];
  return unlessReused(visit, { context }, async () => {
    const outcome = outcomeFrom(turn, await run.host.agent(scopeOf(visit), turn));
    const effects = Object.values(node.effects);
    outcome.usedWorkspace = hooks !== undefined || effects.some(({ kind }) => kind === 'tool' || kind === 'command');
    outcome.usedWorkspace ||= USED_WORKSPACE in node.effects;
    const called = Object.keys(node.calls ?? {}).map((name) => workflowOf(frame.program, step.workflows[name]));
    // A fork asks every gate again, so it cannot skip a turn that led to one.
    return called.some(({ contract }) => contract.effects.person) ? { ...outcome, fingerprint: undefined } : outcome;
  });
}

async function turnWithHooks(visit: Visit<AgentStep>): Promise<StepOutcome> {
  let reused = false;
  try {
    const outcome = await timed(visit, takeTurn);
    reused = outcome.reused ?? false;
    return outcome;
  } finally {
    if (visit.step.postHooks.length > 0 && !reused && !visit.run.halted) await runPostHooks(visit);
  }
}

export function agentStep(arrived: Visit<AgentStep>): Promise<StepOutcome> {
  const { step, run } = arrived;
  const takesTurns = step.writes && arrived.sideBySide && !step.isolation;
  const slots = [...(takesTurns ? [turnAt(arrived.workspace, 'write')] : []), new Slot(run.agents)];
  return arrived.activity.child({ slots }, async (activity) => {
    const visit = { ...arrived, activity };
    // The wait for a slot is no part of the step's time.
    await activity.work(visit.signal, async () => {});
    return step.isolation ? (await import('../isolation.ts')).isolated(visit, turnWithHooks) : turnWithHooks(visit);
  });
}
