import type { Scope, Turn, TurnReply } from '../engine/ports.ts';
import { type Failure, HeddleError } from '../program/errors.ts';
import { asText, clip } from '../program/template.ts';
import { isObject, type Json, type JsonObject, type Schema } from '../schema/json.ts';
import { validate } from '../schema/validate.ts';
import type { Ending, Session } from './backend.ts';
import { STATUSES, TIERS } from './finalize.ts';
import { checkSections, parseSections, renderSections, withoutMarkers } from './sections.ts';

interface Judgement {
  reply: TurnReply;
  faults: string[];
  /** One of the faults, which no route may pass over. */
  invalid?: Pick<Failure, 'message' | 'details'>;
}

const FAULTS_SHOWN = 10;

function quoted(value: Json): string {
  return clip(JSON.stringify(value), 200);
}

function argumentsOf({ finalize }: Ending): JsonObject {
  return isObject(finalize) ? finalize : {};
}

/** What a repair leaves out stands as it was first given. */
function amend(first: Ending, repair: Ending): Ending {
  return {
    ...repair,
    text: first.text.includes(repair.text) ? first.text : `${first.text}\n\n${repair.text}`.trim(),
    finalize: { ...argumentsOf(first), ...argumentsOf(repair) },
  };
}

function judgeValue(returns: Schema, value: Json | undefined): Judgement['invalid'] {
  if (value === undefined) {
    return {
      message: '`finalize` needs a `value`, and none was given.',
      details: [{ path: '', message: 'is missing' }],
    };
  }
  const details = validate(returns, value);
  if (details.length === 0) return undefined;
  const shown = details.slice(0, FAULTS_SHOWN).map(({ path, message }) => `value${path}: ${message}`);
  return { message: `The \`value\` of \`finalize\` does not fit its type: ${shown.join('; ')}`, details };
}

function judgeResult({ options, required }: Turn['verdicts'], given: Json): { result?: string; faults: string[] } {
  // A model may well give `true` or `3` where the key is that text.
  if (given !== null && options.includes(asText(given))) return { result: asText(given), faults: [] };
  const choices = options.join(', ');
  if (given !== null) return { faults: [`The \`result\` ${quoted(given)} is not one of: ${choices}.`] };
  return { faults: required ? [`\`finalize\` needs a \`result\`, one of: ${choices}.`] : [] };
}

function judgeReport({ step }: Turn, ending: Ending): Pick<TurnReply, 'report' | 'fields'> & { faults: string[] } {
  if (!step.output) return { report: ending.text, faults: [] };
  const given = ending.fields ? new Map(Object.entries(ending.fields)) : parseSections(ending.text);
  const { fields, faults } = checkSections(step.output, given);
  return { report: renderSections(step.output, fields) || withoutMarkers(ending.text), fields, faults };
}

function judge(turn: Turn, ending: Ending): Judgement {
  const args = argumentsOf(ending);
  const asked = args.status ?? 'advance';
  const status = STATUSES.find((known) => known === asked);
  const reason = typeof args.reason === 'string' && args.reason ? args.reason : undefined;
  const { result, faults: ofResult } = judgeResult(turn.verdicts, args.result ?? null);
  const { report, fields, faults: ofReport } = judgeReport(turn, ending);
  const { returns } = turn.step;
  const invalid = returns && judgeValue(returns, args.value);
  const reply: TurnReply = {
    report: report || (reason ?? ''),
    result,
    value: returns && !invalid ? args.value : undefined,
    fields,
    // A status that means nothing here may have meant "stop", so a person decides.
    status: ending.truncated ? 'truncated' : (status ?? 'hold'),
    complexity: TIERS.find((tier) => tier === args.complexity),
    pin: args.pin === true || undefined,
    reason,
  };
  if (ending.truncated) return { reply, faults: [] };
  if (!status) return { reply, faults: [`The \`status\` ${quoted(asked)} is not one of: ${STATUSES.join(', ')}.`] };
  // An agent that asks a question, goes round again or gives up owes no verdict, value or sections.
  if (status !== 'advance') return { reply, faults: [] };
  const malformed = ending.finalize !== undefined && !isObject(ending.finalize);
  const ofCall = malformed ? ['The arguments of `finalize` were not a JSON object.'] : [];
  return { reply, invalid, faults: [...ofCall, ...ofResult, ...(invalid ? [invalid.message] : []), ...ofReport] };
}

function complaint(faults: string[]): string {
  return [
    'Your turn cannot be accepted yet:',
    ...faults.map((fault) => `- ${fault}`),
    'You have one chance to correct this. What was right is kept, so give only what is at fault, and call `finalize`.',
  ].join('\n');
}

/** Lets a session work, checks how it ended, and gives it one repair turn at most. */
export async function conclude(scope: Scope, turn: Turn, session: Session): Promise<TurnReply> {
  const ending = await session.work();
  let judgement = judge(turn, ending);
  if (judgement.faults.length > 0 && session.repair) {
    judgement = judge(turn, amend(ending, await session.repair(complaint(judgement.faults))));
  }
  const { reply, faults, invalid } = judgement;
  if (invalid) throw new HeddleError('RUN-002', invalid.message, { details: invalid.details });
  for (const fault of faults) scope.warn(fault);
  return reply;
}
