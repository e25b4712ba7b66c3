// Where the reference model goes after a step. A route is `{to}` (null ends the workflow), `{fail}` or `{hold}`.

export const condition = (step, result) => {
  const found = step.conditions?.find(({ on_result }) => on_result === result);
  return found && { to: found.next };
};

function onward(steps, step) {
  if ('next' in step) return { to: step.next };
  return { to: steps[steps.indexOf(step) + 1]?.name ?? null };
}

const unmatched = (steps, step) => (step.conditions && !('next' in step) ? { hold: true } : onward(steps, step));

function afterFailure(steps, step, { exited }) {
  const written = condition(step, 'fail');
  if (written) return written;
  if (step.on_fail === 'stop') return { fail: true };
  const fallback = exited && condition(step, 'default');
  if (fallback) return fallback;
  if (step.on_fail === 'continue') return unmatched(steps, step);
  const toAgent = exited && steps.some(({ name, agent }) => agent && name === step.next);
  return toAgent ? { to: step.next } : { fail: true };
}

export function routeOf(steps, step, outcome) {
  if (outcome.status === 'failed') return afterFailure(steps, step, outcome);
  if (outcome.status === 'skipped') return condition(step, 'skipped') ?? onward(steps, step);
  return condition(step, outcome.result) ?? condition(step, 'default') ?? unmatched(steps, step);
}

export function routeOfApproval(steps, step, result) {
  const own = result !== 'rejected' && result !== 'fail' && condition(step, result);
  return own || condition(step, 'approved') || condition(step, 'default') || onward(steps, step);
}
