import type { Answer, Answers } from '../program/answers.ts';
import type { Diagnostic } from '../program/errors.ts';
import { json, listOf, mapOf, oneOrMany, someOf } from './collections.ts';
import type { Text } from './diagnostics.ts';
import { type FileLimits, type Read, readSource, refine } from './reader.ts';
import { record } from './record.ts';
import { amount, filled, flag, oneOf, text, tier } from './scalars.ts';

const toolCall = refine(record({ tool: filled, args: mapOf(json) }, { needs: ['tool'] }), ({ tool, args = {} }) =>
  tool === undefined ? undefined : { tool, args },
);

export const ANSWER_KEYS = {
  text,
  result: text,
  status: oneOf('advance', 'loop', 'hold', 'terminate'),
  value: json,
  fields: mapOf(text),
  complexity: tier,
  pin: flag,
  reason: text,
  calls: listOf(toolCall),
  usd: amount,
  delay_ms: amount,
  error: text,
};

const IN_TESTS = { hint: 'Only in a test file does an answer stand in for a command. Here the command would run.' };

const answer: Read<Answer> = record(ANSWER_KEYS, { mistaken: { exit: IN_TESTS, stdout: IN_TESTS } });

const answers = mapOf(oneOrMany(answer, someOf));

/** YAML or JSON. With any diagnostic, there are no answers. */
export function parseAnswers(source: Text, limits?: FileLimits): { answers?: Answers; diagnostics: Diagnostic[] } {
  const { value, diagnostics } = readSource(source, answers, 'The answers file', limits);
  return diagnostics.length > 0 ? { diagnostics } : { answers: value, diagnostics };
}
