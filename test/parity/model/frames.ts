import { asksAgain, cancel, failed, hold, kept, mostVisits, ok } from './basics.ts';
import { purseOf, under } from './money.ts';
import { condition, routeOf, routeOfApproval } from './routes.ts';

function turnedDown(at, step) {
  const route = condition(step, 'rejected');
  return route ? { ...route, result: 'rejected' } : cancel(at);
}

async function throughGate(at, step, { result }, address) {
  const { act, feedback } = await hold(at, address, 'human_gate');
  at.run.reached(feedback ? 'reject with feedback' : act);
  if (act === 'reject') return feedback ? { to: step.name } : turnedDown(at, step);
  const stands = result === 'fail' || condition(step, result) || !condition(step, 'approved');
  const route = routeOfApproval(at.frame.workflow.steps, step, result);
  return { ...route, result: stands && result !== 'rejected' ? result : 'approved' };
}

/** The route, with the `result` if a person has changed it, and the `rejections` in a row that nobody has seen. */
async function leave(at, step, outcome, address) {
  const rejections = at.frame.rejections[step.name] ?? 0;
  if (outcome.request === 'end') return { to: null };
  if (outcome.request === 'refused') return turnedDown(at, step);
  if (await asksAgain(at, outcome, address))
    return { to: step.name, rejections: outcome.request === 'loop' ? rejections : 0 };
  const route = routeOf(at.frame.workflow.steps, step, outcome);
  const approvedBefore = step.human_gate?.before && outcome.result === 'pass' && condition(step, 'approved');
  if (route.hold && approvedBefore) return approvedBefore;
  if (step.human_gate !== true || outcome.status === 'skipped') return route;
  const endsOnIt = route.fail || (route.to === null && step.on_fail !== 'continue');
  if (outcome.status === 'failed' && (endsOnIt || condition(step, 'fail'))) return route;
  if (outcome.result === 'rejected' && condition(step, 'rejected')) {
    if (rejections < 3) return { ...route, rejections: rejections + 1 };
    at.run.reached('a fourth rejection in a row');
  }
  return throughGate(at, step, outcome, address);
}

/** A frame that has failed stands at the step that failed, which is where another attempt goes on. */
async function walk(at, prefix) {
  const { frame, run } = at;
  const { workflow, visits, values } = frame;
  const named = (name) => workflow.steps.find((step) => step.name === name);
  const isSpent = (step) => (visits[step.name] ?? 0) >= mostVisits(at, step) * frame.grants;
  function arrivingAt(name) {
    const detour = name !== null && isSpent(named(name)) && condition(named(name), 'exhausted');
    if (detour) run.reached('exhausted');
    return detour ? arrivingAt(detour.to) : name;
  }
  async function open(step) {
    const number = (visits[step.name] ?? 0) + 1;
    const address = `${prefix}${step.name}#${number}`;
    if (isSpent(step)) {
      await hold(at, address, 'max_visits');
      frame.grants += 1;
    }
    if (number > 1) run.reached('a second visit');
    visits[step.name] = number;
    return address;
  }
  let result;
  while (frame.next !== null) {
    const step = named(frame.next);
    frame.open ??= await open(step);
    const outcome = await run.visit(at, step, frame.open);
    const route = await leave(at, step, outcome, frame.open);
    if (route.hold) await hold(at, frame.open, 'no_route');
    if (route.fail) return failed(outcome.code);
    const next = arrivingAt(route.to);
    result = route.result ?? outcome.result;
    if (next === null && result === 'fail' && step.on_fail !== 'continue') return failed(outcome.code);
    [values[step.name], frame.rejections[step.name]] = [outcome.value, route.rejections];
    at.failures?.delete(frame.open);
    [frame.next, frame.open] = [next, undefined];
  }
  const outputs = Object.fromEntries(workflow.outputs.map((name) => [name, values[name] ?? null]));
  return ok(outputs, result === 'fail' || result === 'skipped' ? 'pass' : result);
}

export function call(caller, name, input, address) {
  const { run } = caller;
  const workflow = run.workflows[name];
  const purse = address ? purseOf(workflow.budget) : run.root;
  const fresh = { workflow, purse, next: workflow.steps[0].name, visits: {}, values: {}, rejections: {}, grants: 1 };
  const frame = kept(caller, `frame ${address}`, fresh);
  const at = { ...caller, frame, names: { input }, depth: caller.depth + 1 };
  run.depth = Math.max(run.depth, at.depth);
  return under(at, frame.purse, (inner) => walk(inner, address && `${address}/`));
}
