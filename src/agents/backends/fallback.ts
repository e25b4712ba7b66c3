import { sleepUntil } from '../../engine/abort.ts';
import { HeddleError } from '../../program/errors.ts';
import type { Model } from '../model.ts';
import { attempt, LEAST_OUTPUT, type Line, type Outcome, type OuterAgent, outputCap } from './attempt.ts';

type Reply = Extract<Outcome, { kind: 'reply' }>;
type Failure = Extract<Outcome, { kind: 'failure' }>;

const FIRST_BACKOFF_MS = 500;
const RETRIES = 5;
/** Fewer, where another model stands ready. */
const RETRIES_BEFORE_FALLBACK = 3;
/** A provider that asks for a longer wait is out of quota, and a held run waits better than a process does. */
const LONGEST_WAIT_MS = 300_000;
const SMALLEST_WINDOW_SHARE = 1024;

async function backOff({ briefing }: Line, failure: Failure, retry: number): Promise<void> {
  const { scope, tally } = briefing;
  // Recorded, so that a replay does not wait again.
  await scope.recall(tally.key('wait'), 'fact', async () => {
    const ms = failure.retryAfterMs ?? Math.round(FIRST_BACKOFF_MS * 2 ** retry * (1 + Math.random() / 4));
    await sleepUntil(Date.now() + ms, scope.signal);
    return { waited_ms: ms };
  });
}

/** Asks one model until it replies, or until asking again is of no use. */
async function persist(line: Line, model: Model | OuterAgent, retries: number): Promise<Outcome> {
  if ('attempt' in model) return model.attempt(line);
  const output = { least: LEAST_OUTPUT, most: outputCap(model) };
  for (let retry = 0; ; ) {
    const outcome = await attempt(line, model, output);
    if (outcome.kind === 'reply') {
      if (outcome.finish !== 'length' || outcome.lowered === undefined) return outcome;
      // The budget cut this reply short. Asking for more makes the run stop for its budget, with the turn kept.
      output.least = outcome.lowered * 2;
    } else if (outcome.cause === 'overflow') {
      if (line.history.shrink()) continue;
      // Some servers count the output cap against the window.
      output.most = Math.floor(output.most / 2);
      if (output.most < SMALLEST_WINDOW_SHARE) return outcome;
    } else {
      if ((outcome.retryAfterMs ?? 0) > LONGEST_WAIT_MS) return { ...outcome, cause: 'quota' };
      if (outcome.cause !== 'retryable' || retry === retries) return outcome;
      await backOff(line, outcome, retry++);
    }
  }
}

function explain(model: string, { cause, message }: Failure): string {
  const what = {
    retryable: 'still failed after its retries',
    quota: 'is out of quota',
    overflow: 'has too small a context window for this step; shorten its inputs or choose another model',
    fatal: 'failed',
    broken: 'failed',
  };
  return `${model} ${what[cause]}: ${message}`;
}

/** Gives the next reply. A model that takes over keeps the turn; after a quota hold the list starts again. */
export function withFallback(
  names: string[],
  open: (name: string) => Promise<Model | OuterAgent>,
): (line: Line) => Promise<Reply & { model: string }> {
  let current = 0;
  let outOfQuota = false;
  return async (line) => {
    const { scope, tally } = line.briefing;
    for (;;) {
      const [model, next] = [names[current], names[current + 1]];
      if (model === undefined) throw new HeddleError('RUN-006', 'No model is set. Run `heddle init`, or pass --model.');
      const outcome = await open(model).then(
        (opened) => persist(line, opened, next ? RETRIES_BEFORE_FALLBACK : RETRIES),
        (error: unknown): Failure => {
          // A run starts if any model of a list is set up, so one that is not has to give way.
          if (!(error instanceof HeddleError) || error.code !== 'RUN-006' || names.length === 1) throw error;
          return { kind: 'failure', cause: 'broken', message: error.message };
        },
      );
      if (outcome.kind === 'reply') return { ...outcome, model };
      const message = explain(model, outcome);
      outOfQuota ||= outcome.cause === 'quota';
      if (outcome.cause === 'fatal' || (!next && !outOfQuota)) throw new HeddleError('RUN-010', message);
      if (next) {
        scope.warn(`${next} took over, because ${message}`);
        current++;
      } else {
        await tally.hold('quota', `${message}\nResume when there is quota again; the turn goes on where it stopped.`);
        [current, outOfQuota] = [0, false];
      }
    }
  };
}
