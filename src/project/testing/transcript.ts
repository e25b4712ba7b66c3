import { answerKeys } from '../../agents/backends/answer-key.ts';
import type { CommandResult } from '../../engine/ports.ts';
import type { Decision, RunEvent, StepOutcome, ToolCall } from '../../journal/events.ts';
import { compact } from '../../language/objects.ts';
import type { StepKind } from '../../program/program.ts';
import type { TestAnswer } from '../../program/test-case.ts';
import { isObject, type Json } from '../../schema/json.ts';
import { commandAddress } from './stand-ins.ts';

/** What the models, the people, the commands and the tools of one run said, by address. */
export interface Transcript {
  kinds: Map<string, StepKind>;
  answers: Map<string, TestAnswer>;
  commands: Map<string, TestAnswer>;
  decisions: [address: string, decision: Json][];
}

/** The calls that later steps may depend on. */
const CHANGES = /^(write_file|edit_file|shell|Workflow|wf_.*)$/;
const READS = /^(read_file|list_files|search)$/;
const STATUSES = { loop: 'loop', needs_input: 'hold', terminate: 'terminate' } as const;

function agentAnswer(outcome: StepOutcome, made: ToolCall[] = []): TestAnswer {
  const { report, result, value, fields, request, complexity, pin, reason, error } = outcome;
  const calls = made.flatMap(({ tool, args, ok }) =>
    CHANGES.test(tool) && isObject(args) && (ok || !tool.endsWith('_file')) ? { tool, args } : [],
  );
  const said = {
    text: fields && Object.keys(fields).length > 0 ? undefined : report || undefined,
    result: result === 'pass' ? undefined : result,
    status: STATUSES[request as keyof typeof STATUSES],
    value: value === report ? undefined : value,
  };
  const answer = error ? { error: error.message } : { ...said, fields, complexity, pin, reason };
  return compact({ calls: calls.length > 0 ? calls : undefined, ...answer });
}

function commandAnswer(value: unknown): TestAnswer {
  if (typeof value === 'string') return { exit: 0, stdout: value };
  const { exit = 1, stdout, output = '' } = (value ?? {}) as Partial<CommandResult>;
  return { exit, stdout: exit === 0 ? (stdout ?? output) : output };
}

function written({ kind, feedback, value = null }: Decision): Json {
  if (kind === 'answer') return { answer: value };
  return feedback ? { [kind]: feedback } : kind;
}

export async function transcriptOf(events: AsyncIterable<RunEvent>): Promise<Transcript> {
  const transcript: Transcript = { kinds: new Map(), answers: new Map(), commands: new Map(), decisions: [] };
  const { kinds, answers, commands, decisions } = transcript;
  const calls = new Map<string, ToolCall[]>();
  for await (const event of events) {
    if (event.type === 'step.started') kinds.set(event.address, event.kind);
    if (event.type === 'step.retried') calls.delete(event.address);
    if (event.type === 'hold.released' && event.address) decisions.push([event.address, written(event.decision)]);
    if (event.type === 'step.finished' && kinds.get(event.address) === 'agent' && event.outcome.status !== 'skipped') {
      answers.set(event.address, agentAnswer(event.outcome, calls.get(event.address)));
    }
    if (event.type !== 'effect.finished') continue;
    const { address, kind, key, value } = event;
    if (kind === 'command') commands.set(commandAddress(address, key), commandAnswer(value));
    if (kind !== 'tool' || !value) continue;
    const call = value as ToolCall;
    if (kinds.get(address) !== 'tool') calls.set(address, [...(calls.get(address) ?? []), call]);
    else {
      const runsInTests = CHANGES.test(call.tool) || READS.test(call.tool);
      (runsInTests ? commands : answers).set(
        address,
        call.ok ? { value: call.output } : { error: call.output as string },
      );
    }
  }
  return transcript;
}

/** The dotted path of step names at an address. */
export function namesAt(address: string): string {
  return answerKeys(address).find((key) => !key.includes('#')) ?? address;
}
