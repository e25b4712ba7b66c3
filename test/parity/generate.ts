// Seeded programs, as the documents that a person would write. A workflow calls only those after it in NAMES.
import { dice } from './world.ts';

const NAMES = ['main', 'middle', 'leaf'];
const INPUTS = [{ name: 'path' }, { name: 'list', type: 'string[]' }];
const MOST_ITEMS = 4;
const WIDTHS = [1, 2, 2, 3, 3];

function budgetOf({ chance, between, priced }, scale) {
  if (priced && chance(0.7)) return { usd: between(5 * scale, 20 * scale) / 100 };
  return { agent_turns: between(1, 3 * scale) };
}

/** `path` names each call of the tool, and shows that arguments and items arrive. */
function workOf(luck, name, level, kinds, suffix = '') {
  const { pick, between, chance } = luck;
  const path = `{{ input.path }}/${name}${suffix}`;
  const callees = NAMES.slice(level + 1);
  switch (pick(kinds.filter((kind) => kind !== 'call' || callees.length > 0))) {
    case 'agent':
      return { agent: 'review', tools: [] };
    case 'tool':
      return { invoke: { tool: 'probe', args: { path } } };
    case 'call':
      return { workflow: pick(callees), args: { path, list: '{{ input.list }}' } };
    case 'ask':
      return { ask: 'Which colour?' };
    case 'script':
      return { script: { command: pick(['true', 'false']) } };
    case 'end':
      return { end: { status: pick(['succeeded', 'failed']), message: 'Over.' } };
    case 'each': {
      const for_each = {
        items: 'input.list',
        concurrency: pick(WIDTHS),
        max_items: MOST_ITEMS,
        allow_failures: chance(0.4),
      };
      return { for_each, ...workOf(luck, name, level, ['agent', 'agent', 'tool', 'call'], '[{{ item }}]') };
    }
    case 'parallel': {
      const parallel = ['a', 'b', 'c'].slice(0, between(2, 3)).map((letter) => {
        const inner = ['agent', 'agent', 'agent', 'tool', 'tool', 'call', 'call', 'ask', 'each'];
        return guarded(luck, { name: name + letter, ...workOf(luck, name + letter, level, inner) });
      });
      return { parallel, concurrency: pick(WIDTHS), allow_failures: chance(0.4) };
    }
    default:
      return { decide: pick(['dyn(x) == null', 'dyn(x) == null ? "red" : "green"']) };
  }
}

function guarded(luck, step) {
  const { chance, between } = luck;
  if (step.end || step.decide || step.ask) return step;
  if (chance(0.3)) step.retry = { attempts: between(2, 3) };
  if (chance(0.15)) step.human_gate = chance(0.7) ? true : { before: true };
  if (chance(0.15) && !step.invoke && !step.script) step.budget = budgetOf(luck, step.agent && !step.for_each ? 1 : 2);
  if (chance(0.5)) step.max_visits = between(1, 3);
  return step;
}

function resultsOf(step) {
  if (step.for_each || step.parallel) return [];
  if (step.agent || step.workflow) return ['approved', 'rejected'];
  if (step.decide === 'dyn(x) == null') return ['true', 'false'];
  return step.decide || step.ask ? ['red', 'green'] : ['pass'];
}

function route({ chance, pick }, step, index, names) {
  const forward = () => (chance(0.7) ? names[index + 1] : pick([...names.slice(index + 1), null])) ?? null;
  const anywhere = () => (chance(0.6) ? pick(names.slice(0, index + 1)) : forward());
  const conditions = [];
  const on = (result, next) => conditions.push({ on_result: result, next });
  if (chance(0.55))
    resultsOf(step).forEach((result, at) => chance(0.85) && on(result, at === 0 ? forward() : anywhere()));
  if (chance(0.25)) on('fail', anywhere());
  else if (chance(0.4)) step.on_fail = pick(['continue', 'continue', 'stop']);
  if (chance(0.1)) on('default', forward());
  if (step.when && chance(0.4)) on('skipped', forward());
  if (step.max_visits && chance(0.4)) on('exhausted', forward());
  if (chance(conditions.length > 0 ? 0.85 : 0.15)) step.next = forward();
  if (conditions.length > 0) step.conditions = conditions;
}

function reviewLoop(step, next) {
  const conditions = [
    { on_result: 'approved', next },
    { on_result: 'rejected', next: step.name },
  ];
  return { ...step, human_gate: true, max_visits: 9, conditions };
}

function workflowOf(luck, level) {
  const { between, chance, pick } = luck;
  const names = Array.from({ length: between(2, 5 - level) }, (_, index) => `s${index}`);
  const steps = names.map((name, index) => {
    // Nothing says which of two strands moves first, so none may end before the schedule or a person lets it.
    const waiting = [
      'agent',
      'agent',
      'agent',
      'tool',
      'call',
      'call',
      ...(level < 2 ? ['each', 'each', 'parallel', 'parallel'] : []),
    ];
    const others = ['ask', 'decide', ...(level === 0 ? ['script'] : [])];
    const kinds =
      index === 0 ? waiting : [...waiting, ...others, ...(index === names.length - 1 ? ['end', 'end'] : [])];
    const step = guarded(luck, { name, ...workOf(luck, name, level, kinds) });
    if (index > 0 && chance(0.15)) step.when = pick(['dyn(x) == null', 'dyn(x) != null']);
    if (step.when || step.decide) step.inputs = { x: { ref: pick(names), required: false } };
    if (step.for_each && index > 0 && chance(0.2)) step.for_each.max_items = 2;
    if (step.agent && !step.for_each && chance(0.08)) return reviewLoop(step, names[index + 1] ?? null);
    if (!step.end) route(luck, step, index, names);
    return step;
  });
  const budget = chance(0.3) ? budgetOf(luck, 4 - level) : undefined;
  return { inputs: INPUTS, outputs: names, steps, budget, max_visits: chance(0.5) ? between(2, 5) : undefined };
}

/**
 * A lost reservation is charged, so a crash can change the path under a budget in dollars. Such a program crashes
 * between turns of the schedule, where the model can follow. Another crashes at any commit, unknown to the model.
 */
export function generate(seed, draft) {
  const crashes = dice(seed, 'crashes').pick(['never', 'between turns', 'between turns', 'at commits', 'at commits']);
  const luck = { ...dice(seed, 'program', draft), priced: crashes !== 'at commits' };
  const workflows = Object.fromEntries(NAMES.map((name, level) => [name, workflowOf(luck, level)]));
  const list = ['w', 'x', 'y', 'z'].slice(0, luck.pick([0, 1, 2, 3, 3, 3, 4, 4, 4]));
  return { seed, crashes, workflows, inputs: { path: '', list } };
}
