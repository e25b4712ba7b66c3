import type { Gate } from '../program/program.ts';
import { RESERVED_NAMES } from '../program/template.ts';
import { AGENT_KEYS, skills } from './agent-keys.ts';
import { budget, permits } from './authority.ts';
import { bindings, callArguments } from './bindings.ts';
import { listOf, someOf } from './collections.ts';
import { script } from './commands.ts';
import { either, mismatch, type Read, refine, refuse } from './reader.ts';
import { onlyKey, record } from './record.ts';
import { amount, count, filled, flag, located, matching, name, oneOf, positive, tier, word } from './scalars.ts';
import type { ConditionSyntax } from './syntax.ts';
import { claiming, reference, template } from './templates.ts';
import { isNull } from './tree.ts';
import { type } from './types.ts';

const next: Read<string | null> = (node, label, reading) => {
  if (isNull(node)) return null;
  if (node.kind === 'scalar') return node.text;
  return mismatch(reading, node, label, "a step's name or null", 'To run several steps at once, use "parallel".');
};
next.shape = word.shape;

/** `True` and `TRUE` are spellings of the boolean, whose result is `true`. */
const result = refine(filled, (written, node) =>
  node.kind === 'scalar' && typeof node.value === 'boolean' ? String(node.value) : written,
);

const condition = refine(
  record({ on_result: located(result), next: located(next) }, { needs: ['on_result', 'next'] }),
  ({ on_result: on, next: to }): ConditionSyntax | undefined =>
    on && to && { result: on.value, next: to.value, at: on.at, nextAt: to.at },
);

const gateFields = record({ before: flag, message: template('prompt'), approvers: someOf(filled) });

const gate: Read<Gate> = (node, label, reading) => {
  if (node.kind === 'mapping') return { before: false, ...gateFields(node, label, reading) };
  if (node.kind === 'scalar' && typeof node.value === 'boolean') return node.value ? { before: false } : undefined;
  const hint = 'Write true to hold after the step, or {before: true} to hold before it.';
  return mismatch(reading, node, label, 'true, false or a mapping', hint);
};
gate.shape = either(flag, gateFields);

const variable = refine(name, (chosen, node, _label, reading) =>
  RESERVED_NAMES.has(chosen)
    ? refuse(reading, node.at, `"${chosen}" is a reserved name.`, 'Choose another name for the item.')
    : chosen,
);

const forEach = record(
  {
    items: reference('items', 'Name a list, as in input.files. To write one out, give it as the default of an input.'),
    as: variable,
    concurrency: count,
    max_items: count,
    allow_failures: flag,
  },
  { needs: ['items'] },
);

const retry = refine(
  record({ attempts: count, backoff_seconds: amount }, { needs: ['attempts'] }),
  ({ attempts = 1, backoff_seconds: backoffSeconds = 0 }) => ({ attempts, backoffSeconds }),
);

const invoke = refine(
  record({ workflow: located(filled), tool: located(filled), args: callArguments }, { needs: [['workflow', 'tool']] }),
  (fields, node, label, reading) =>
    onlyKey(reading, node, label, ['workflow', 'tool']) ? fields : { args: fields.args },
);

/** Git would take a leading `-` for an option. */
const gitWord = matching(/^[^-\s]/, 'a git address or ref', 'It cannot be empty, or start with "-".');

export const KINDS = [
  'agent',
  'script',
  'invoke',
  'workflow',
  'repo',
  'parallel',
  'decide',
  'ask',
  'wait',
  'end',
] as const;

/** Every key of a step but `parallel`, whose reader is that of steps. */
export const STEP_KEYS = {
  name,
  agent: located(filled),
  script,
  invoke,
  workflow: located(filled),
  repo: located(gitWord),
  decide: filled,
  ask: template('prompt', filled),
  wait: amount,
  end: record({ status: oneOf('succeeded', 'failed'), message: template('prompt') }, { needs: ['status'] }),
  next,
  conditions: listOf(condition),
  inputs: bindings,
  returns: type,
  human_gate: claiming(gate),
  for_each: claiming(forEach),
  max_visits: count,
  retry,
  timeout_minutes: positive,
  on_fail: oneOf('stop', 'continue'),
  permits,
  budget,
  when: filled,
  ...AGENT_KEYS,
  skill: skills,
  complexity: tier,
  args: callArguments,
  ref: gitWord,
  workflow_name: filled,
  cache: flag,
  generated: flag,
  concurrency: count,
  allow_failures: flag,
};
