import type { RunStatus } from '../journal/events.ts';
import type { RunSummary } from '../journal/views.ts';
import type { DriveOptions, Project } from '../project/api.ts';
import { complain, troubleOf } from './failure.ts';
import { interruptible } from './interrupt.ts';
import { EXIT, type Invocation, isOn } from './invocation.ts';
import { isTerminal } from './outlets.ts';
import { isAttended, present, tell } from './output.ts';
import { progressLine } from './views/events.ts';
import { outcomeLines } from './views/outcome.ts';

/** Takes a run to its next stop. */
export type Leg = (watching: DriveOptions) => Promise<RunSummary>;

/** Gives the leg that releases a held run, or nothing to leave it held. */
export type Attendant = (project: Project, held: RunSummary) => Promise<Leg | 'interrupted' | undefined>;

export interface Progress extends Pick<DriveOptions, 'onEvent' | 'onText'> {
  close?(): void;
}

interface Audience {
  /** The run that the leg goes on with. */
  run?: string;
  /** All that a top-level agent writes is shown, as it comes. */
  speaks?: boolean;
}

export interface Stop {
  summary: RunSummary;
  exit: number;
  /** The last report of the last leg. */
  report?: string;
  /** A person has just been shown its holds. */
  seen?: boolean;
}

const EXIT_BY_STATUS: Record<RunStatus, number> = {
  running: EXIT.ok,
  succeeded: EXIT.ok,
  failed: EXIT.failed,
  cancelled: EXIT.failed,
  held: EXIT.held,
  interrupted: EXIT.interrupted,
};

/** Lines that come faster than this share a write, since each one wakes the reader. */
const PACE_MS = 50;

function plainProgress(): Progress {
  const lines: string[] = [];
  let toldAt = 0;
  let timer: NodeJS.Timeout | undefined;
  const flush = (): void => {
    clearTimeout(timer);
    [timer, toldAt] = [undefined, Date.now()];
    tell(lines.splice(0));
  };
  return {
    onEvent(event, run) {
      if (lines.push(...progressLine(event, run)) === 0) return;
      if (Date.now() - toldAt >= PACE_MS) flush();
      else timer ??= setTimeout(flush, PACE_MS);
    },
    close: flush,
  };
}

async function openProgress(project: Project, { run, speaks }: Audience): Promise<Progress> {
  if (!isTerminal(2)) return plainProgress();
  const { liveProgress } = await import('./terminal/live.ts');
  return liveProgress(run === undefined ? undefined : await project.show(run), speaks);
}

/** A cluster's run may have succeeded, though its changes could not be brought here. */
async function statusOf(invocation: Invocation, run: string): Promise<RunStatus | undefined> {
  return (await (await invocation.project()).summary(run).catch(() => undefined))?.status;
}

/** Gives nothing where the run broke off and that has been said. A refusal is thrown. */
async function walk(invocation: Invocation, leg: Leg, audience: Audience): Promise<Stop | undefined> {
  const progress = await openProgress(await invocation.project(), audience);
  const interrupt = interruptible();
  let started: string | undefined;
  let report: string | undefined;
  try {
    const summary = await leg({
      signal: interrupt.signal,
      onText: progress.onText,
      onWaiting: (run) => tell([`${run} waits for a worker. "heddle worker" starts one.`]),
      onEvent(event, id) {
        started = id;
        if (event.type === 'step.finished') report = event.outcome.report ?? report;
        progress.onEvent?.(event, id);
      },
    }).finally(() => progress.close?.());
    const stoppedBySignal = summary.status === 'interrupted' || (summary.status === 'held' && interrupt.signal.aborted);
    return { summary, report, exit: stoppedBySignal ? interrupt.exit() : EXIT_BY_STATUS[summary.status] };
  } catch (error) {
    if (started === undefined) throw error;
    const trouble = troubleOf(error);
    complain(
      invocation,
      trouble,
      started,
      trouble.code === 'STORE-001' ? undefined : await statusOf(invocation, started),
    );
    return undefined;
  } finally {
    interrupt.release();
  }
}

/** Drives a run from hold to hold, for as long as the attendant releases it. */
export async function attend(
  invocation: Invocation,
  first: Leg,
  { attendant, ...audience }: Audience & { attendant?: Attendant },
): Promise<Stop | undefined> {
  let stop = await walk(invocation, first, audience);
  while (stop?.exit === EXIT.held && attendant) {
    const held = stop;
    const next = await attendant(await invocation.project(), held.summary);
    if (next === undefined) return { ...held, seen: true };
    if (next === 'interrupted') return { ...held, seen: true, exit: EXIT.interrupted };
    // A refusal, as of a secret that is not set, leaves the run held.
    stop = await walk(invocation, next, { ...audience, run: held.summary.run }).catch(async (error: unknown) => {
      complain(invocation, troubleOf(error));
      const summary = await (await invocation.project()).summary(held.summary.run);
      return { summary, exit: EXIT_BY_STATUS[summary.status] };
    });
  }
  return stop;
}

export const person: Attendant = async (project, held) => (await import('./terminal/ask.ts')).ask(project, held);

/** `run` names the run where the leg goes on with one. */
export async function drive(invocation: Invocation, leg: Leg, run?: string): Promise<number> {
  if (isOn(invocation, 'detach')) return (await import('./detach.ts')).detach(invocation, leg);
  const attendant = isAttended(invocation) ? person : undefined;
  const stop = await attend(invocation, leg, { run, attendant });
  if (!stop) return EXIT.failed;
  present(invocation, stop.summary, () => outcomeLines(stop.summary, stop));
  return stop.exit;
}
