import type { StepOutcome } from '../../journal/events.ts';
import { isGranted } from '../../program/authority.ts';
import { HeddleError } from '../../program/errors.ts';
import { type ForEachStep, type ParallelStep, type Step, workflowOf } from '../../program/program.ts';
import { clip, referenceText } from '../../program/template.ts';
import { requireValid } from '../../program/valid.ts';
import { mayChangeFiles, permitsWriting } from '../../program/writing.ts';
import type { Json } from '../../schema/json.ts';
import { unlessAborted } from '../abort.ts';
import { recall } from '../effects.ts';
import { hold, outOfVisits } from '../holds.ts';
import { readerOf } from '../inputs.ts';
import { Unavailable } from '../references.ts';
import { routeOf } from '../routing.ts';
import type { Place, Visit } from '../run.ts';
import { Pool, Slot } from '../slots.ts';
import { arrive, failed, outcomeOf, succeeded } from '../visit.ts';

const REPORTED_CHARACTERS = 60_000;
/** Strands that start in one commit. The first need not wait until all are set up, and quick ones are gone before the next. */
const WAVE = 128;

type FanOut = Visit<ParallelStep | ForEachStep>;

/** An item or a branch. */
interface Strand {
  step: Step;
  label: string;
  locals: Place['locals'];
  addressOf(visit: number): string;
}

/** Visits a strand's step until it asks for no more. The outcome has an `error` only if the strand has failed. */
export async function runStrand(place: Place, parent: string, strand: Strand): Promise<StepOutcome> {
  const { step } = strand;
  let { feedback, draft } = place;
  for (let visits = 1; ; visits++) {
    const visit = arrive({ ...place, feedback, draft }, step, strand.addressOf(visits), parent);
    const outcome = await outcomeOf(visit);
    place.signal.throwIfAborted();
    const route = await routeOf({ visit, outcome, below: null, rejections: 0 });
    if ('error' in route) return outcome;
    // Node 20 is many times slower at a spread that adds keys.
    if (route.next === null) return Object.assign({}, outcome, { error: undefined, feedback: route.feedback });
    feedback = route.feedback;
    draft = outcome.draft;
    if (visits % step.maxVisits === 0) await hold(visit, outOfVisits(step.name, visits));
  }
}

/** The strands that get a worktree each. Where git does not watch the workspace, their agents take turns instead. */
async function writersAmong(visit: FanOut): Promise<Step[]> {
  const { step, frame, workspace, authority } = visit;
  const steps = step.kind === 'parallel' ? step.branches : [step.body];
  const writers = authority.permits.every(permitsWriting)
    ? steps.filter((each) => mayChangeFiles(each, frame.program))
    : [];
  const isWatched = async (): Promise<boolean> => (await workspace.writers()) !== undefined;
  return writers.length > 0 && (await recall(visit, 'worktrees', 'fact', isWatched)) ? writers : [];
}

/** On a cluster, calls that have agents or commands are spread over the workers. A fan-out inside one stays with it. */
function isSpread({ step, run, frame, seat }: FanOut): boolean {
  if (!run.host.seat || seat || step.kind !== 'for_each' || step.body.kind !== 'call') return false;
  const { target } = step.body;
  if (!('workflow' in target)) return true;
  const { effects } = workflowOf(frame.program, target.workflow).contract;
  return Boolean(effects.agents) || isGranted(effects.exec);
}

/** The outcomes of the strands that started. Once one fails or ends the workflow, no more start. */
async function runStrands(visit: FanOut, strands: Strand[]): Promise<(StepOutcome | undefined)[]> {
  const { step, node, run, signal } = visit;
  const { steps } = run.state;
  const tolerant = new Set(
    strands.filter((strand) => strand.step.onFail === 'continue').map((strand) => strand.step.name),
  );
  const stops = (outcome: StepOutcome | undefined, name = ''): boolean =>
    outcome?.request === 'end' || (outcome?.error !== undefined && !step.allowFailures && !tolerant.has(name));
  let stopped = node.children.some((address) => stops(steps[address]?.outcome, steps[address]?.name));
  const together = step.concurrency > 1 && strands.length > 1;
  const sideBySide = visit.sideBySide || together;
  const writers = together ? await writersAmong(visit) : [];
  const spreads = together && isSpread(visit);
  const pool = new Pool(step.concurrency);
  const outcomes: (StepOutcome | undefined)[] = [];
  const running: Promise<unknown>[] = [];
  const launch = async (): Promise<void> => {
    for (const [index, strand] of strands.entries()) {
      if (index > 0 && index % WAVE === 0) await run.recorder.sync();
      const slot = new Slot(pool);
      const queued = slot.take();
      if (queued) await unlessAborted(queued, signal);
      if (stopped && !steps[strand.addressOf(1)]) {
        slot.give();
        continue;
      }
      const own = spreads ? run.host.seat?.() : undefined;
      const seat = own ?? visit.seat;
      const done = visit.activity.child({ slots: own ? [slot, own] : [slot] }, async (activity) => {
        if (own && !steps[strand.addressOf(1)]) {
          // The wait for a seat is no part of the item's time, and another item may fail meanwhile.
          await activity.work(signal, async () => {});
          if (stopped) return;
        }
        outcomes[index] = await runStrand(
          { ...visit, activity, seat, sideBySide, apart: writers.includes(strand.step), locals: strand.locals },
          node.address,
          strand,
        );
        stopped ||= stops(outcomes[index]);
      });
      running.push(done.catch((error: unknown) => signal.aborted || run.halt({ fault: error })));
    }
  };
  await visit.activity.work(signal, launch).catch((error: unknown) => signal.aborted || run.halt({ fault: error }));
  await Promise.all(running);
  signal.throwIfAborted();
  return outcomes;
}

async function fanOut(visit: FanOut, strands: Strand[], join: (values: Json[]) => Json): Promise<StepOutcome> {
  const { step } = visit;
  const outcomes = await runStrands(visit, strands);
  const ended = outcomes.find((outcome) => outcome?.request === 'end');
  const broken = outcomes.find((outcome) => outcome?.error && (outcome.request === 'end' || !step.allowFailures));
  const share = Math.max(200, REPORTED_CHARACTERS / strands.length);
  const reports = outcomes.flatMap((outcome, at) =>
    outcome?.report ? [`## ${strands[at]?.label}\n\n${clip(outcome.report, share)}`] : [],
  );
  const report = clip(reports.join('\n\n'), REPORTED_CHARACTERS) || undefined;
  if (broken?.error) return failed(broken.error, { report, request: broken.request });
  const value = join(strands.map((_, at) => (outcomes[at]?.error ? null : (outcomes[at]?.value ?? null))));
  requireValid(step.returns, value, `Invalid value from ${step.name}`);
  const unheard = visit.feedback.filter((text) => outcomes.every((outcome) => outcome?.feedback?.includes(text)));
  const said = outcomes.flatMap((outcome) => outcome?.feedback?.filter((text) => !visit.feedback.includes(text)) ?? []);
  return succeeded(value, { report, request: ended?.request, feedback: [...unheard, ...new Set(said)] });
}

export function parallelStep(visit: Visit<ParallelStep>): Promise<StepOutcome> {
  const { branches } = visit.step;
  const strands = branches.map((step) => ({
    step,
    label: step.name,
    locals: visit.locals,
    addressOf: (visits: number) => `${visit.node.address}/${step.name}#${visits}`,
  }));
  return fanOut(visit, strands, (values) =>
    Object.fromEntries(branches.map(({ name }, at) => [name, values[at] ?? null])),
  );
}

export async function forEachStep(visit: Visit<ForEachStep>): Promise<StepOutcome> {
  const { name, items: reference, as, maxItems, body } = visit.step;
  const items = await readerOf(visit)(reference);
  const source = referenceText(reference);
  if (items === undefined) throw new Unavailable(source, `${source} has no value here, so ${name} has no items.`);
  requireValid({ type: 'array' }, items, `Invalid items in ${source}`);
  const { length } = items as Json[];
  if (length > maxItems) {
    throw new HeddleError(
      'RUN-005',
      `${source} has ${length} items, and ${name} takes ${maxItems}. Raise its "max_items".`,
    );
  }
  const strands = (items as Json[]).map((item, index) => ({
    step: body,
    label: `${name}[${index}]`,
    locals: { ...visit.locals, [as]: item },
    addressOf: (visits: number) => `${visit.node.address}[${index}]${visits > 1 ? `#${visits}` : ''}`,
  }));
  return fanOut(visit, strands, (values) => values);
}
