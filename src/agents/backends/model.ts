import type { ToolCall } from '../../journal/events.ts';
import { HeddleError } from '../../program/errors.ts';
import type { Settings } from '../../program/settings.ts';
import type { Backend, Briefing, Ending, Session } from '../backend.ts';
import { FINALIZE } from '../finalize.ts';
import type { CallPart, Message, Model, ToolResult } from '../model.ts';
import { resultText } from '../tools.ts';
import { hear, type Line, type OuterAgent } from './attempt.ts';
import { withFallback } from './fallback.ts';
import { History } from './history.ts';

export type OpenModel = (name: string, settings: Settings) => Promise<Model | OuterAgent>;

type Opened = Map<string, ReturnType<OpenModel>>;

type Transcript = { system: string; messages: Message[] };

const PREMATURE =
  'Not accepted, as another call in this reply failed. Put that right or report it, and call this again.';

const REOPENED = 'That came before your turn was over. Act on it, then end the turn again, as you would have.';

/** A call with no outcome is `finalize`, or was in a reply that was cut short. */
function resultOf({ id, name }: CallPart, outcome: ToolCall | undefined, premature: boolean): ToolResult {
  if (!outcome && premature) return { id, name, text: PREMATURE, isError: true };
  if (!outcome) return { id, name, text: name === FINALIZE ? 'Received.' : 'This call was not made.', isError: false };
  return { id, name, text: resultText(outcome), isError: !outcome.ok };
}

/** With `wary`, a `finalize` that stands beside a failed call is sent back. True if one was. */
async function answerCalls(line: Line, calls: CallPart[], wanted: CallPart[], wary: boolean): Promise<boolean> {
  const { briefing, history } = line;
  if (calls.length === 0) return false;
  const outcomes = await briefing.tools.run(wanted.map(({ name, args, unparsed }) => ({ tool: name, args, unparsed })));
  const byCall = new Map(wanted.map((call, index) => [call, outcomes[index]]));
  const premature = wary && wanted.length < calls.length && outcomes.some(({ ok }) => !ok);
  history.add({ role: 'tool', results: calls.map((call) => resultOf(call, byCall.get(call), premature)) });
  return premature;
}

/** Words that came during the last model call would be lost, or go to another agent, so the turn goes on for them. */
async function isReopened(line: Line): Promise<boolean> {
  const { scope, tally } = line.briefing;
  const key = tally.key('ending');
  const heard = hear(line, key);
  // Once this is recorded, a replay takes no later words here.
  await scope.recall(key, 'fact', () => null);
  if (heard) line.history.add({ role: 'user', text: REOPENED });
  return heard;
}

async function converse(line: Line, ask: ReturnType<typeof withFallback>): Promise<Ending> {
  const texts: string[] = [];
  let wary = true;
  for (;;) {
    await line.briefing.tally.count('model replies');
    const { model, parts, finish, tokens, paused } = await ask(line);
    if (finish === 'refusal')
      throw new HeddleError('RUN-010', `${model} refused to answer, or its reply was filtered.`);
    if (parts.length > 0) line.history.add({ role: 'assistant', model, parts });
    if (tokens) line.history.measured(model, tokens);
    texts.push(parts.map((part) => (part.type === 'text' ? part.text : '')).join(''));

    const truncated = finish === 'length';
    const calls = parts.filter((part) => part.type === 'call');
    // A verdict given before the failure was seen may be false. It goes back once, so a stubborn model still ends.
    if (await answerCalls(line, calls, truncated ? [] : calls.filter(({ name }) => name !== FINALIZE), wary)) {
      wary = false;
      continue;
    }
    const last = calls.findLast(({ name }) => name === FINALIZE);
    if (truncated || last || (calls.length === 0 && !paused)) {
      if (line.watched && !truncated && (await isReopened(line))) continue;
      const text = texts.flatMap((piece) => piece.trim() || []).join('\n\n');
      return { text, truncated, finalize: last && (last.unparsed ?? last.args) };
    }
  }
}

/** Opens each model once. That one could not be opened is recorded, as a replay may find its key set. */
function opener({ scope, tally }: Briefing, open: OpenModel, models: Opened): (name: string) => ReturnType<OpenModel> {
  return async (name) => {
    const known = models.get(name);
    if (known) return known;
    const model = open(name, scope.program.settings);
    const fault = model.then(
      () => null,
      (error: unknown) => (error instanceof HeddleError ? error.failure : null),
    );
    const failure = await scope.recall(tally.key('open'), 'fact', () => fault);
    if (failure) throw HeddleError.from(failure);
    models.set(name, model);
    return model;
  };
}

function openSession(briefing: Briefing, open: OpenModel): Session {
  const { scope, context, choice, address } = briefing;
  const earlier = briefing.transcript as Transcript | undefined;
  const system = earlier?.system ?? context.system.join('\n\n');
  const models: Opened = new Map();
  const ask = withFallback(choice.model ?? [], opener(briefing, open, models));
  let line: Line | undefined;

  async function say(text: string): Promise<Ending> {
    if (!line) {
      const tools = await briefing.tools.definitions();
      const history = new History([system, tools], earlier?.messages ?? []);
      line = { briefing, system, tools, history, watched: address === scope.address };
    }
    line.history.add({ role: 'user', text });
    return converse(line, ask);
  }

  return {
    work: () => say(context.user.join('\n\n')),
    repair: say,
    transcript: (): Transcript => ({ system, messages: line?.history.messages ?? [] }),
    async close() {
      for (const opened of await Promise.allSettled(models.values())) {
        if (opened.status === 'fulfilled' && 'close' in opened.value) await opened.value.close();
      }
    },
  };
}

/** Heddle's own turn loop. */
export function modelBackend(open: OpenModel): Backend {
  return { name: 'model', open: (briefing) => openSession(briefing, open) };
}
