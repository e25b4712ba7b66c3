import { verdictOf } from '../world.ts';
import { cancel, failed, hold, ifSpent, kept, ok } from './basics.ts';
import { fanOut } from './fan-out.ts';
import { call } from './frames.ts';
import { pay, purseOf, under } from './money.ts';

const EXPRESSIONS = {
  'dyn(x) == null': (x) => x === null,
  'dyn(x) != null': (x) => x !== null,
  'dyn(x) == null ? "red" : "green"': (x) => (x === null ? 'red' : 'green'),
};

const read = ({ frame, names }, reference) =>
  reference.split('.').reduce((value, key) => value?.[key] ?? null, { ...frame.values, ...names });
const compute = (at, step, expression) => EXPRESSIONS[expression](read(at, step.inputs.x.ref));
const render = (at, text) => text.replaceAll(/{{ (.+?) }}/g, (_, reference) => read(at, reference));
const answered = (value) => ok(value, String(value));

const KINDS = {
  async for_each(at, { for_each, ...whole }, address) {
    const step = { ...whole, budget: undefined, when: undefined, human_gate: undefined };
    const list = read(at, for_each.items);
    if (list.length > for_each.max_items) return failed('RUN-005');
    const strands = list.map((item, index) => ({
      step,
      names: { item },
      addressOf: (number) => `${address}[${index}]${number > 1 ? `#${number}` : ''}`,
    }));
    return fanOut(at, strands, for_each);
  },
  async parallel(at, step, address) {
    const strands = step.parallel.map((branch) => ({
      step: branch,
      addressOf: (n) => `${address}/${branch.name}#${n}`,
    }));
    const outcome = await fanOut(at, strands, step);
    if (outcome.status === 'failed') return outcome;
    return ok(Object.fromEntries(step.parallel.map(({ name }, index) => [name, outcome.value[index]])));
  },
  async agent(at, _, address) {
    const { world } = at.run;
    const calls = kept(at, `turns ${address}`, { count: 0 });
    const nth = calls.count + 1;
    const [reply, name] = [world.reply(address, nth), `${address} ${nth}`];
    do await world.turn(`ask ${name}`, at.signal);
    while (!(await pay(at, address, name, reply)));
    calls.count = nth;
    await world.turn(`finish ${name}`, at.signal);
    return reply.broken ? failed('RUN-010') : { ...ok(reply.text, reply.result), request: reply.status };
  },
  async invoke(at, { invoke }) {
    const path = render(at, invoke.args.path);
    const calls = kept(at, `tool ${path}`, { count: 0 });
    await at.run.world.turn(`tool ${path} ${calls.count + 1}`, at.signal);
    return at.run.world.toolBreaks(path, ++calls.count) ? failed('RUN-001') : ok({ path });
  },
  workflow: (at, { workflow, args }, address) =>
    call(at, workflow, { path: render(at, args.path), list: read(at, 'input.list') }, address),
  script({ run }, { script }) {
    run.commands += 1;
    return script.command === 'true' ? ok('') : failed('RUN-001', { exited: true, value: '' });
  },
  ask: async (at, _, address) => answered((await hold(at, address, 'ask')).value),
  decide: (at, step) => answered(compute(at, step, step.decide)),
  end: (_, { end }) => ({ ...(end.status === 'failed' ? failed('RUN-012') : ok(null)), request: 'end' }),
};

async function attempts(at, step, address) {
  const kind = Object.keys(KINDS).find((key) => key in step);
  at.run.reached(kind);
  if (at.strand && kind !== 'agent') at.run.reached(`${kind} in a fan-out`);
  // The retries of a for_each are those of each item.
  const most = kind === 'for_each' ? 1 : (step.retry?.attempts ?? 1);
  for (let attempt = 1; ; attempt++) {
    if (attempt > 1) reopen(at, address);
    const outcome = await KINDS[kind](at, step, address);
    if (attempt > 1) at.run.reached(`a retried ${kind} that ${outcome.status}`);
    at.signal.throwIfAborted();
    if (outcome.status !== 'failed' || attempt >= most) return outcome;
  }
}

async function admit(at, step, address, past) {
  if (step.when && !compute(at, step, step.when)) return { status: 'skipped', result: 'skipped', value: null };
  past.approved ||= !step.human_gate?.before || (await hold(at, address, 'human_gate')).act === 'approve';
  if (!past.approved) return { status: 'skipped', result: 'rejected', value: null, request: 'refused' };
  return under(at, past.purse, (inner) => attempts(inner, step, address));
}

/** Another attempt takes back the failure of a step, and those inside it that no route has left behind. */
function reopen(at, address) {
  at.run.steps.set(address, null);
  const { failures } = kept(at, `visit ${address}`, undefined);
  for (const inside of failures) reopen(at, inside);
  failures.clear();
}

/** One execution of a step. A later attempt of what is around it repeats it only if it failed. */
export async function visit(at, step, address) {
  const past = kept(at, `visit ${address}`, { purse: purseOf(step.budget), failures: new Set() });
  if (past.outcome && past.outcome.status !== 'failed') return past.outcome;
  reopen(at, address);
  const outcome = await admit({ ...at, failures: past.failures }, step, address, past).catch(ifSpent);
  past.outcome = outcome;
  if (outcome.status === 'failed') at.failures?.add(address);
  at.run.steps.set(address, verdictOf(address, outcome.code ?? outcome.result));
  at.run.reached(outcome.code ?? outcome.request ?? outcome.status);
  at.signal.throwIfAborted();
  return outcome.request === 'terminate' ? cancel(at) : outcome;
}
