import type { Diagnostic } from '../program/errors.ts';
import type { Expectation, TestCase, TestDecision } from '../program/test-case.ts';
import { ANSWER_KEYS } from './answers.ts';
import { json, listOf, mapOf, oneOrMany, someOf } from './collections.ts';
import type { Text } from './diagnostics.ts';
import { either, type Read, readSource, refine, refuse } from './reader.ts';
import { onlyKey, record } from './record.ts';
import { filled, located, matching, numberThat, oneOf, text, word } from './scalars.ts';
import type { At } from './syntax.ts';
import { childOf } from './tree.ts';

const exit = numberThat(
  'a whole number from 0 to 255',
  (value) => Number.isInteger(value) && value >= 0 && value < 256,
);

const answer = record(
  { ...ANSWER_KEYS, exit, stdout: word },
  { mistaken: { exit_code: { hint: 'Write "exit".' }, output: { hint: 'Write "stdout", or "value" for a tool.' } } },
);

const KINDS = ['approve', 'reject', 'answer', 'resume'] as const;

const bareDecision = refine(oneOf('approve', 'reject', 'resume'), (kind): TestDecision => ({ kind }));

const fullDecision = refine(
  record({ approve: filled, reject: filled, answer: json, resume: filled }, { needs: [[...KINDS]] }),
  (given, node, label, reading): TestDecision | undefined => {
    const kind = onlyKey(reading, node, label, KINDS);
    return kind && (kind === 'answer' ? { kind, value: given.answer } : { kind, feedback: given[kind] });
  },
);

const decision: Read<TestDecision> = (node, label, reading) =>
  (node.kind === 'mapping' ? fullDecision : bareDecision)(node, label, reading);
decision.shape = either(bareDecision, fullDecision);

const expectation = refine(
  record({
    status: oneOf('succeeded', 'failed', 'cancelled', 'held'),
    path: listOf(matching(/#\d+(\[\d+\])*$/, "a step's address", 'Add the visit, as in plan#1.')),
    outputs: mapOf(json),
    error: matching(/^[A-Z]+-\d{3}$/, 'an error code', 'Write the code alone, as in RUN-001.'),
  }),
  (given, node, _label, reading): Expectation | undefined => {
    const { error, status = error ? 'failed' : 'succeeded' } = given;
    if (!error || status === 'failed') return { ...given, status };
    const at = childOf(node, 'error')?.at ?? node.at;
    return refuse(reading, at, 'Only a failed run has an error.', 'Remove "error", or write "status: failed".');
  },
);

export const testFields = record(
  {
    workflow: located(filled),
    task: text,
    args: mapOf(json),
    step: filled,
    answers: mapOf(oneOrMany(answer, someOf)),
    decisions: mapOf(oneOrMany(decision, someOf)),
    expect: expectation,
  },
  {
    needs: ['workflow'],
    mistaken: {
      inputs: { hint: 'Write "args".' },
      name: { hint: 'A test is known by the name of its file.' },
      description: { hint: 'Write a comment, or "x-description".' },
    },
  },
);

/** With any diagnostic, there is no test. `at` is where it names its workflow. */
export function parseTest(source: Text): { test?: TestCase; at?: At; diagnostics: Diagnostic[] } {
  const { value, diagnostics } = readSource(source, testFields, 'A test');
  if (value?.workflow === undefined || diagnostics.length > 0) return { diagnostics };
  const { workflow, answers = {}, decisions = {}, expect = { status: 'succeeded' } } = value;
  return { test: { ...value, workflow: workflow.value, answers, decisions, expect }, at: workflow.at, diagnostics };
}
