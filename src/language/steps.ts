import type { Reference } from '../program/template.ts';
import { readsInput } from '../program/when.ts';
import { someOf } from './collections.ts';
import { compact, NONE } from './objects.ts';
import { mismatch, type Read, refine, refuse, shaped } from './reader.ts';
import { onlyKey, record } from './record.ts';
import { KINDS, STEP_KEYS } from './step-keys.ts';
import { type StepFields, setKind } from './step-kinds.ts';
import type { BindingSyntax, ForEachSyntax, Mention, StepSyntax } from './syntax.ts';
import { childOf, positionsIn } from './tree.ts';

const IN_SCRIPT = { hint: 'It belongs inside "script".' };
const COMMAND = { means: 'script', hint: 'A command is written script: {command: npm, args: [test]}.' } as const;

/** Steps hold steps, so a schema names their shape. */
const STEP_SHAPE = () => ({ $ref: '#/definitions/step' });

export const stepFields: Read<StepFields> = record(
  { ...STEP_KEYS, parallel: someOf(shaped(STEP_SHAPE, (node, label, reading) => branch(node, label, reading))) },
  {
    needs: ['name', [...KINDS]],
    mistaken: {
      outputs: {
        hint: 'Later steps read a step by its name. Give its value a type with "returns", or sections with "output".',
      },
      description: { hint: 'Write a comment, or "x-description".' },
      id: { means: 'name', hint: 'A step is known by its "name".' },
      if: { hint: 'Write "when".' },
      with: { hint: 'Bind values with "inputs", or with "args" on a call.' },
      tool: { means: 'invoke', hint: 'A tool is called with invoke: {tool: NAME, args: {…}}.' },
      allow: { hint: '"allow" stands at the top of the workflow. A step has "permits".' },
      run: COMMAND,
      command: COMMAND,
      ...Object.fromEntries(
        ['env', 'stdin', 'secrets', 'working_dir', 'once', 'trusted'].map((key) => [key, IN_SCRIPT]),
      ),
    },
  },
);

function names(mentions: Mention[], root: string): boolean {
  return mentions.some(({ reference }) => reference[0] === root);
}

/** The routing, the gate, the authority and the budget are those of the whole. The rest is each item's. */
function aroundItems(step: StepSyntax, items: Reference, fields: StepFields, own: Mention[]): StepSyntax {
  const { for_each: each, human_gate: gated } = fields;
  const { as = 'item', concurrency = 8, max_items = 1000, allow_failures = false } = each?.value ?? {};
  const { name, at, damaged, maxVisits } = step;
  const { next, conditions, onFail, gate, permits, budget, when, ...rest } = step;
  const mentions = [...(each?.mentions ?? []), ...(gated?.mentions ?? [])];
  const shared: BindingSyntax[] = step.inputs.filter((input) => !names(input.mentions, as));
  const readsItem = step.inputs.some((input) => !shared.includes(input) && readsInput(when, input.name));
  const whenOfAll = readsItem ? undefined : when;
  const body = compact({ ...rest, conditions: [], mentions: own, when: whenOfAll ? undefined : when }) as StepSyntax;
  return compact<ForEachSyntax>({
    name,
    at,
    damaged,
    maxVisits,
    next,
    conditions,
    onFail,
    gate,
    permits,
    budget,
    mentions,
    body,
    as,
    concurrency,
    kind: 'for_each',
    items,
    inputs: whenOfAll ? shared : shared.filter((input) => names(mentions, input.name)),
    when: whenOfAll,
    maxItems: max_items,
    allowFailures: allow_failures,
  });
}

/** Adds the keys that a step of any kind may have. Each is named, since a loop over them is several times slower. */
function setOptions(step: StepSyntax, fields: StepFields): void {
  const { next, when, returns, retry, permits, budget, on_fail, human_gate, timeout_minutes } = fields;
  if (next !== undefined) step.next = next;
  if (when) step.when = when;
  if (returns) step.returns = returns;
  if (retry) step.retry = retry;
  if (permits) step.permits = permits;
  if (budget) step.budget = budget;
  if (on_fail) step.onFail = on_fail;
  if (human_gate) step.gate = human_gate.value;
  if (timeout_minutes) step.timeoutMinutes = timeout_minutes;
}

/** A step is kept whatever is wrong with it, if it has a name, so that routes to it still hold. */
const step: Read<StepSyntax> = (node, label, reading) => {
  if (node.kind !== 'mapping') return mismatch(reading, node, label, 'a step', 'Write {name: plan, agent: architect}.');
  const { refusals } = reading;
  const mentioned = reading.mentions.length;
  const fields = stepFields(node, 'A step', reading) as StepFields;
  const own = reading.mentions.splice(mentioned);
  const named = childOf(node, 'name');
  const { human_gate: gate, for_each: each, inputs = NONE } = fields;
  const args = fields.args ? (fields.invoke?.args ?? []).concat(fields.args) : fields.invoke?.args;
  const parsed: StepSyntax = {
    kind: 'broken',
    name: named?.kind === 'scalar' ? named.text : '',
    at: positionsIn(node, 'step') as StepSyntax['at'],
    inputs: args ? inputs.concat(args) : inputs,
    conditions: fields.conditions ?? NONE,
    maxVisits: fields.max_visits ?? reading.maxVisits,
    mentions: gate ? own.concat(gate.mentions) : own,
    damaged: false,
  };
  setOptions(parsed, fields);
  setKind(parsed, onlyKey(reading, node, 'A step', KINDS), fields, node, reading);
  parsed.damaged = reading.refusals > refusals;
  if (named?.kind !== 'scalar' || named.value === null || named.text === '__proto__') return undefined;
  if (each?.value.items) return aroundItems(parsed, each.value.items, fields, own);
  return parsed.at.for_each === undefined ? parsed : withoutItems(parsed);
};
step.shape = STEP_SHAPE;

/** With no sound `for_each`, neither the step's value nor the item's name is known. */
function withoutItems({ name, at, next, conditions, maxVisits }: StepSyntax): StepSyntax {
  return compact({ kind: 'broken', name, at, next, conditions, maxVisits, inputs: [], mentions: [], damaged: true });
}

const branch: Read<StepSyntax> = refine(step, (parsed, _node, _label, reading) => {
  const routes = ['next', 'conditions'].filter((key) => parsed.at[key] !== undefined);
  for (const key of routes) {
    const hint = 'Route from the "parallel" step, or make the branch a call to a workflow.';
    refuse(reading, parsed.at[key] as number, `A branch cannot have "${key}".`, hint);
  }
  return routes.length > 0 ? compact({ ...parsed, next: undefined, conditions: [], damaged: true }) : parsed;
});

export const steps = someOf(step);
