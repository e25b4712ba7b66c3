import type { StepOutcome } from '../../journal/events.ts';
import { HeddleError } from '../../program/errors.ts';
import type { AgentStep, Step } from '../../program/program.ts';
import { clip } from '../../program/template.ts';
import { warn } from '../effects.ts';
import type { Place, Visit } from '../run.ts';
import { runStrand } from '../steps/fan-out.ts';
import type { Call, Settlement } from './machine.ts';
import { stepFor } from './steps.ts';

function bump(counts: Map<string, number>, key: string): number {
  counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts.get(key) as number;
}

/** Makes a script's calls as steps inside it. A call that the journal has is found by its identity. */
export class Calls {
  readonly agents = { succeeded: 0, failures: [] as string[] };
  /** For each call that succeeded in an earlier attempt, or in the run that this is a fork of: when. */
  readonly ranks = new Map<number, number>();
  readonly #visit: Visit<AgentStep>;
  readonly #stop: (reason: HeddleError) => void;
  readonly #place: Place;
  readonly #addresses = new Map<string | undefined, string>();
  readonly #names = new Map<string, number>();
  readonly #contents = new Map<string, number>();
  #visits = 0;

  constructor(visit: Visit<AgentStep>, stop: (reason: HeddleError) => void) {
    const { frame, node, run } = visit;
    for (const child of node.children.flatMap((address) => run.state.steps[address] ?? [])) {
      this.#addresses.set(child.identity, child.address);
      bump(this.#names, child.name);
    }
    // Its agents know what the script tells them, and none of the reports around it.
    const state = { ...frame.state, pinned: [], recent: [], complexity: undefined };
    this.#visit = visit;
    this.#stop = stop;
    this.#place = { ...visit, frame: { ...frame, state }, locals: {}, calledByModel: true };
  }

  /** It throws only for what a script may not catch: a halt, or the end of its time or budget. */
  async make(call: Call): Promise<Settlement> {
    const { id } = call;
    const visit = this.#visit;
    try {
      const { step, content } = stepFor(visit, call);
      const { error, value = null } = await this.#perform(step, content, call);
      if (error) {
        const failure = `${error.address} failed (${error.code}): ${clip(error.message, 1000)}`;
        if (call.type === 'workflow') {
          // The run says so even where the script catches it.
          warn(visit, `A call threw, as ${failure}`, { ofRun: true });
          throw HeddleError.from(error);
        }
        this.agents.failures.push(failure);
        warn(visit, `An agent gave null, as ${failure}`, { ofRun: true });
      } else if (call.type === 'agent') this.agents.succeeded += 1;
      return { id, value: error ? null : value };
    } catch (thrown) {
      visit.signal.throwIfAborted();
      const { code, message } = visit.run.failureOf(thrown);
      return { id, error: { code, message: code === 'RUN-008' ? message : `${code}: ${message}` } };
    }
  }

  /** The script's host counts its calls. An agent that asks to go round again counts once more, here. */
  #countVisit(): void {
    const { frame, step, signal } = this.#visit;
    const most = frame.program.settings.limits.script_agent_calls;
    if (++this.#visits <= most) return;
    const message = `${step.javascript?.file}: Its agents took more than ${most} turns. Raise "limits.script_agent_calls".`;
    this.#stop(new HeddleError('RUN-008', message));
    signal.throwIfAborted();
  }

  #perform(step: Step, content: string, { id, phase }: Call): Promise<StepOutcome> {
    const { node, run, activity, beneath, step: script } = this.#visit;
    const stem = `${node.identity ?? node.address}/${content}#${bump(this.#contents, content)}`;
    const kept = run.state.steps[this.#addresses.get(`${stem}#1`) ?? ''];
    const isSettled = kept?.outcome?.status === 'succeeded' && !kept.outcome.request;
    const rank = isSettled ? kept.finished : run.host.precedent?.finished.get(`${stem}#1`);
    if (rank !== undefined) this.ranks.set(id, rank);
    let [identity, address] = ['', ''];
    const addressOf = (visits: number): string => {
      this.#countVisit();
      identity = `${stem}#${visits}`;
      address = this.#addresses.get(identity) ?? `${node.address}/${step.name}#${bump(this.#names, step.name)}`;
      return address;
    };
    const place = {
      ...this.#place,
      phase: typeof phase === 'string' ? clip(phase, 200) : undefined,
      beneath: {
        isolated: !!(beneath?.isolated || script.javascript?.isolated),
        identify: (inside: string) => identity + inside.slice(address.length),
      },
    };
    const strand = { step, label: step.name, locals: {}, addressOf };
    return activity.child({}, (own) => runStrand({ ...place, activity: own }, node.address, strand));
  }
}
