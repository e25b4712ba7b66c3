import type { Diagnostic } from '../program/errors.ts';
import { allow, budget, permits } from './authority.ts';
import { outputs } from './bindings.ts';
import { listOf } from './collections.ts';
import type { Text } from './diagnostics.ts';
import { inputs, inputsOfSchema } from './inputs.ts';
import { compact } from './objects.ts';
import { type FileLimits, mismatch, type Read, readSource, refine, shaped } from './reader.ts';
import { isUnknown, onlyKey, record } from './record.ts';
import { count, filled, located, matching, text, word } from './scalars.ts';
import { steps } from './steps.ts';
import type { WorkflowSyntax } from './syntax.ts';
import { childOf, isNull, type Node, positionsIn } from './tree.ts';
import { declareTypes, definitions, statedSchema } from './types.ts';

const schedule = matching(/^(?:[\w*/,-]+ +){4}[\w*/,-]+$/, 'a cron schedule', 'Write five fields, as in "0 6 * * 1".');

const trigger = refine(record({ agents: listOf(located(filled)), schedule }), (given) => ({ agents: [], ...given }));

const description: Read<string> = (node, label, reading) => (isNull(node) ? '' : text(node, label, reading));
description.shape = word.shape;

/** For a key that the others depend on. */
const readAlready = ({ shape }: Read<unknown>): Read<never> => shaped<never>(shape, () => undefined);

const WORKFLOW_KEYS = {
  name: filled,
  description,
  trigger,
  types: readAlready(definitions),
  inputs,
  input: statedSchema,
  outputs,
  output: statedSchema,
  max_visits: readAlready(count),
  permits,
  allow,
  budget,
  steps,
};

export const workflowFields = record(WORKFLOW_KEYS, {
  needs: ['steps'],
  mistaken: {
    tasks: { means: 'steps', hint: 'Write a "steps" list instead, with a "name" in each entry.' },
    jobs: { means: 'steps', hint: 'Write a "steps" list instead, with a "name" in each entry.' },
    on: { hint: 'Write "trigger".' },
  },
});

/** Whether every entry that is written was read. */
function isWhole(node: Node | undefined, read: unknown[] | undefined): boolean {
  if (!node || isNull(node)) return true;
  if (node.kind === 'list') return read?.length === node.items.length;
  return node.kind === 'mapping' && read?.length === node.entries.length;
}

const workflow: Read<WorkflowSyntax> = (node, label, reading) => {
  if (node.kind !== 'mapping') {
    return mismatch(reading, node, label, 'a mapping', 'Start with "steps:", and list the steps below it.');
  }
  const [types, maxVisits] = [childOf(node, 'types'), childOf(node, 'max_visits')];
  if (types) declareTypes(types, reading);
  if (maxVisits) reading.maxVisits = count(maxVisits, '"max_visits"', reading) ?? reading.maxVisits;
  const given = workflowFields(node, label, reading) ?? {};
  onlyKey(reading, node, label, ['inputs', 'input']);
  const inputNode = childOf(node, 'input');
  const fromSchema = given.input && inputsOfSchema(given.input, childOf(inputNode, 'schema') ?? node, reading);
  // An unknown key may be a misspelt "inputs" or "outputs".
  const unknown = node.entries.some(({ key }) => isUnknown(key, WORKFLOW_KEYS));
  const lacks = (key: 'inputs' | 'outputs' | 'steps'): boolean =>
    !isWhole(childOf(node, key), given[key]) || (unknown && !given[key]);
  return compact({
    name: given.name,
    description: given.description ?? '',
    trigger: given.trigger,
    inputs: given.inputs ?? fromSchema ?? [],
    inputSchema: given.input,
    outputs: given.outputs ?? [],
    outputSchema: given.output,
    steps: given.steps ?? [],
    permits: given.permits,
    allow: given.allow,
    budget: given.budget,
    at: positionsIn(node, 'workflow'),
    damaged: {
      inputs: lacks('inputs') || (inputNode !== undefined && (!given.input || given.inputs !== undefined)),
      outputs: lacks('outputs'),
      steps: !given.steps?.length || lacks('steps'),
      anywhere: reading.refusals > 0,
    },
  });
};

/** Gives every PARSE diagnostic at once, and as much of the workflow as could be read. It never throws. */
export function parseWorkflow(
  source: Text,
  limits?: FileLimits,
): { syntax?: WorkflowSyntax; diagnostics: Diagnostic[] } {
  const { value: syntax, diagnostics } = readSource(source, workflow, 'A workflow', limits);
  return { syntax, diagnostics };
}
