import type { Room } from '../../../engine/ports.ts';
import type { Usage } from '../../../program/budget.ts';
import { HeddleError } from '../../../program/errors.ts';
import type { Settings } from '../../../program/settings.ts';
import { own } from '../../../schema/json.ts';
import type { ReplyPart } from '../../model.ts';
import { record } from '../../tools.ts';
import { hear, type Line, type Outcome, type OuterAgent } from '../attempt.ts';
import { abortOf, failureOf } from './failure.ts';
import { agentProblem, codingAgentOf } from './installed.ts';
import { Meter } from './meter.ts';
import { type Hire, instructionsFor, postOf } from './post.ts';
import { answeredAt, bookmarkOf, bookmarkPart, newsFrom, retell } from './retelling.ts';
import { PATIENCE, Worker } from './worker.ts';

const FINISHES = { end_turn: 'stop', max_tokens: 'length', max_turn_requests: 'length', refusal: 'refusal' } as const;
/** Nothing bounds what an agent spends before it next stops. This only keeps it from starting with no money left. */
const LEAST_USD = 0.01;

/**
 * A coding agent, as one more model of the turn loop. Its "reply" is all that it does until it stops or calls one of
 * Heddle's tools, so its calls are made, held and replayed as any model's are, with no process kept for a parked run.
 */
class AcpAgent implements OuterAgent {
  private readonly hire: Hire;
  private readonly meter: Meter;
  private worker: Worker | undefined;
  private session = '';

  constructor(hire: Hire, settings: Settings) {
    this.hire = hire;
    this.meter = new Meter(own(settings.prices, hire.model), hire.agent.thinksApart);
  }

  async attempt(line: Line): Promise<Outcome> {
    const { scope, tally } = line.briefing;
    const { model } = this.hire;
    const key = tally.key('model');
    hear(line, key);
    const turn = { agent_turns: tally.takeTurn() };
    const size = line.history.size(model).likely;
    const isPriced = own(scope.program.settings.prices, model) !== undefined;
    const reserve = ({ usd }: Room): Partial<Usage> | undefined =>
      usd > 0 ? { usd: Math.min(usd, LEAST_USD), input_tokens: size, unpriced_tokens: isPriced ? 0 : size } : undefined;
    const outcome = await scope.spend({
      key,
      kind: 'model',
      label: model,
      usesWorkspace: true,
      quote: (room) => reserve(room) && { reserve: { ...reserve(room), ...turn }, plan: null },
      perform: async () => ({ value: await this.reply(line, size), usage: { ...this.meter.take(), ...turn } }),
    });
    for (const call of outcome.kind === 'reply' ? (outcome.ownCalls ?? []) : []) {
      await tally.count('tool calls');
      await record(scope, tally.key('tool'), call);
    }
    return outcome;
  }

  async close(): Promise<void> {
    const { worker } = this;
    this.worker = undefined;
    await worker?.close();
  }

  private async reply(line: Line, size: number): Promise<Outcome> {
    const { scope } = line.briefing;
    try {
      return await this.listen(await this.tell(line, size));
    } catch (error) {
      const { worker } = this;
      await this.close();
      if (scope.signal.aborted) throw abortOf(scope, this.hire.model, worker);
      if (error instanceof HeddleError && error.code === 'SEC-006') throw error;
      return failureOf(scope, error, worker);
    } finally {
      if (this.meter.estimated)
        scope.warn(`${this.hire.model} did not report all that it used, so an estimate was charged.`);
    }
  }

  /** Gives the agent what is new in the conversation, and starts it if it is not running. */
  private async tell(line: Line, size: number): Promise<Worker> {
    const { messages } = line.history;
    const { model, agent } = this.hire;
    const at = messages.findLastIndex((message) => bookmarkOf(model, message));
    const bookmark = bookmarkOf(model, messages[at]);
    const answered = answeredAt(messages, at + 1);
    if (messages.length === at + 2 && answered.length > 0 && this.worker?.answer(answered)) return this.worker;
    const wasRunning = this.worker !== undefined;
    await this.worker?.interrupt();
    if (this.worker?.isClosed || this.worker?.link?.fault()) await this.close();
    const opening = this.worker ? [] : [instructionsFor(line)];
    let knows = true;
    if (!this.worker) {
      if (bookmark?.prompt === 'calling' && !wasRunning) this.meter.settle(undefined, size);
      this.worker = new Worker(postOf(this.hire, line, this.meter, bookmark?.session));
      ({ session: this.session, isLoaded: knows } = await this.worker.start());
      this.meter.cost = knows ? (bookmark?.cost ?? 0) : 0;
    }
    const from = knows ? newsFrom(model, messages, this.session, agent.keepsCancelled) : 0;
    const news = [...(from === 0 ? [line.system, instructionsFor(line)] : opening), retell(messages, from)];
    this.worker.prompt(news.join('\n\n'), answered, size);
    return this.worker;
  }

  private async listen(worker: Worker): Promise<Outcome> {
    const stop = await worker.watch();
    const waiting = stop === 'calling';
    const paused = stop === 'paused';
    const finish = waiting || paused ? 'stop' : own(FINISHES, stop);
    if (!finish) throw new Error(`It stopped for the reason ${JSON.stringify(stop)}, before its turn was over.`);
    const { text, calls: ownCalls } = worker.notes.take(waiting);
    const { board } = worker;
    const calls = [...board.take(), ...(!waiting && board.finalize ? [board.finalize] : [])];
    const bookmark = bookmarkPart({
      session: this.session,
      cost: this.meter.cost,
      prompt: waiting || paused ? stop : 'over',
    });
    const parts: ReplyPart[] = [bookmark, { type: 'text', text }, ...calls];
    return { kind: 'reply', parts, finish, paused, ownCalls };
  }
}

/** Throws `RUN-006` for an agent that is not there. Nothing is started yet. */
export function openAgent(model: string, settings: Settings, env: NodeJS.ProcessEnv, patience = PATIENCE): OuterAgent {
  const [problem, agent] = [agentProblem(model, settings, env), codingAgentOf(model, settings)];
  if (problem || !agent) throw new HeddleError('RUN-006', problem ?? '');
  return new AcpAgent({ model, agent, env, patience }, settings);
}
