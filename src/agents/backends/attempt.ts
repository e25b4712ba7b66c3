import type { ToolCall } from '../../journal/events.ts';
import type { Usage } from '../../program/budget.ts';
import { steeringText } from '../../program/template.ts';
import type { Briefing } from '../backend.ts';
import type { Model, ModelFailure, ModelReply, ModelRequest, ReplyPart, ToolDefinition } from '../model.ts';
import type { History } from './history.ts';
import { quote, usageOf } from './quote.ts';
import { sizeOf } from './size.ts';

/** One conversation with a list of models. */
export interface Line {
  briefing: Briefing;
  system: string;
  tools: ToolDefinition[];
  history: History;
  /** It is the step's own agent and not a consult, so people watch it and may steer it. */
  watched: boolean;
}

/** What is recorded of one call: never the request, which a replay builds again. */
export type Outcome =
  | (Pick<ModelReply, 'kind' | 'parts' | 'finish'> & {
      /** The request and this reply, as the provider counted them. */
      tokens?: number;
      /** The output cap, where the budget lowered it. */
      lowered?: number;
      /** An outer agent was stopped before it had finished, and has to be asked again. */
      paused?: boolean;
      /** What an outer agent did with tools of its own. */
      ownCalls?: ToolCall[];
    })
  | Omit<ModelFailure, 'usage'>
  /** An outer agent died, hung or gave up, or a model could not be opened. */
  | { kind: 'failure'; cause: 'broken'; message: string; retryAfterMs?: never };

/** A program with a loop, retries and a context window of its own, which stands in a list of models as one of them. */
export interface OuterAgent {
  attempt(line: Line): Promise<Outcome>;
  /** Never rejects, and leaves no process behind. */
  close(): Promise<void>;
}

export interface OutputRange {
  least: number;
  most: number;
}

export const LEAST_OUTPUT = 128;
/** Enough for a large file and the reasoning before it. More would tie up budget that parallel work could use. */
const MOST_OUTPUT = 32_000;
const UNKNOWN_MODEL_OUTPUT = 8192;

export function outputCap(model: Model): number {
  return Math.min(model.maxOutputTokens ?? UNKNOWN_MODEL_OUTPUT, MOST_OUTPUT);
}

/** Makes room in the context window for a reply, and gives the cap that fits beside the input. */
function fitWindow(history: History, model: Model, most: number): number {
  const { contextWindow, name } = model;
  if (contextWindow === undefined) return most;
  const kept = Math.min(most, Math.floor(contextWindow / 4));
  history.fit(name, contextWindow - kept);
  return Math.min(most, Math.max(kept, contextWindow - history.size(name).likely));
}

/** Passes on what a person has said. True if there was anything. */
export function hear({ briefing, history, watched }: Line, key: string): boolean {
  const said = watched ? [...briefing.tally.notes.splice(0), ...briefing.scope.steering(key)] : [];
  for (const words of said) history.add({ role: 'user', text: steeringText(words) });
  return said.length > 0;
}

async function send(line: Line, model: Model, cap: number): Promise<[ModelReply | ModelFailure, Partial<Usage>]> {
  const { scope, choice } = line.briefing;
  let streamed = '';
  const request: ModelRequest = {
    system: line.system,
    messages: line.history.messages,
    tools: line.tools,
    temperature: choice.temperature,
    reasoning: choice.reasoning,
    maxOutputTokens: cap,
    signal: scope.signal,
    onText(text) {
      streamed += text;
      if (line.watched) scope.stream(text);
    },
  };
  const result = await (scope.seat
    ? scope.seat.call<ModelReply | ModelFailure>(model.name, { ...request, signal: undefined }, scope.signal)
    : model.call(request));
  const usage = result.usage ?? (result.kind === 'reply' ? 'unknown' : {});
  if (usage !== 'unknown') return [result, usage];
  scope.warn(`${model.name} did not report what a call used, so an estimate was charged.`);
  const output = Math.min(cap, sizeOf(result.kind === 'reply' ? result.parts : streamed).likely);
  return [result, usageOf(model, line.history.size(model.name).likely, output)];
}

function outcomeOf(line: Line, result: ModelReply | ModelFailure, lowered: number | undefined): Outcome {
  const { workspace } = line.briefing.scope;
  if (result.kind === 'failure') {
    const { kind, cause, message, retryAfterMs } = result;
    return { kind, cause, message: workspace.mask(message), retryAfterMs };
  }
  const { kind, finish, usage } = result;
  const parts = result.parts.map(
    (part): ReplyPart => (part.type === 'text' ? { ...part, text: workspace.mask(part.text) } : part),
  );
  const written = Math.max(usage?.output_tokens ?? 0, sizeOf(parts).likely);
  return { kind, parts, finish, lowered, tokens: usage?.input_tokens ? usage.input_tokens + written : undefined };
}

/** One call of one model, reserved before it is sent. */
export function attempt(line: Line, model: Model, { least, most: wanted }: OutputRange): Promise<Outcome> {
  const { scope, tally } = line.briefing;
  const key = tally.key('model');
  hear(line, key);
  const most = fitWindow(line.history, model, wanted);
  const turn = { agent_turns: tally.takeTurn() };
  return scope.spend({
    key,
    kind: 'model',
    label: model.name,
    quote(room) {
      const offer = quote(model, line.history.size(model.name), { least, most }, room);
      return offer && { ...offer, reserve: { ...offer.reserve, ...turn } };
    },
    async perform(cap: number) {
      const [result, usage] = await send(line, model, cap);
      return { value: outcomeOf(line, result, cap < most ? cap : undefined), usage: { ...usage, ...turn } };
    },
  });
}
