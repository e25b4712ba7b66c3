import type { RunEvent } from '../../journal/events.ts';
import type { RunDetail, RunSummary } from '../../journal/views.ts';
import { parseDays } from '../flag-values.ts';
import { interruptible } from '../interrupt.ts';
import { flag, type Invocation, isOn, word } from '../invocation.ts';
import { columns, printableOn } from '../outlets.ts';
import { present, stream } from '../output.ts';
import { bold, dim } from '../style.ts';
import { cost, count, duration, headline, table } from '../text.ts';
import { logLines } from '../views/events.ts';
import { outcomeLines } from '../views/outcome.ts';
import { mark, tinted, warning } from '../views/status.ts';
import { stepLines } from '../views/step.ts';
import { indented, inTreeOrder, phasedLines } from '../views/tree.ts';

/** `2025-01-31 14:05:09`, in local time. */
function localTime(at: number | string): string {
  const date = new Date(at);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace('T', ' ');
}

function runRow({ run, workflow, status, started_at, duration_ms, usage, task, holds }: RunSummary): string[] {
  const note = holds[0]?.reason ?? headline(task, 30);
  const started = localTime(started_at).slice(5, 16);
  return [run, workflow, `${mark(status)} ${tinted(status)}`, started, duration(duration_ms), cost(usage), dim(note)];
}

export async function runs(invocation: Invocation): Promise<void> {
  const summaries = await (await invocation.project()).runs();
  const titles = ['RUN', 'WORKFLOW', 'STATUS', 'STARTED', 'TIME', 'COST', ''].map(dim);
  present(invocation, summaries, () =>
    summaries.length > 0
      ? table([titles, ...summaries.map(runRow)], '')
      : ['No runs yet. Start one with: heddle run NAME'],
  );
}

function detailLines(detail: RunDetail): string[] {
  const { workflow, task, started_at, notices, steps } = detail;
  const nameWidth = steps.reduce((widest, { address }) => Math.max(widest, indented(address).length), 14);
  const rows = steps.map((step) => ({
    ...step,
    note: step.address.includes('/') ? step.address : step.error?.message,
  }));
  return [
    `${bold(workflow)} ${dim(`· started ${localTime(started_at)}`)}`,
    ...(task ? [headline(task, 200)] : []),
    ...notices.map(warning),
    '',
    ...phasedLines(inTreeOrder(rows), { nameWidth, width: columns() }),
    ...outcomeLines(detail, { diffLimit: Infinity }),
  ];
}

export async function show(invocation: Invocation): Promise<void> {
  const project = await invocation.project();
  const address = flag(invocation, 'step');
  const name = flag(invocation, 'save');
  if (name !== undefined) {
    const saved = await project.save(word(invocation, 0), name, { at: address });
    return present(invocation, { saved }, () => [`Saved ${saved}. Read it, then run it with: wf ${name}`]);
  }
  if (address === undefined) {
    const detail = await project.show(word(invocation, 0));
    return present(invocation, detail, () => detailLines(detail));
  }
  const step = await project.step(word(invocation, 0), address);
  present(invocation, step, () => stepLines(step));
}

export async function log(invocation: Invocation): Promise<number | void> {
  const run = word(invocation, 0);
  const stamped = (event: RunEvent): string | undefined => {
    const lines = logLines(event, run).map(
      (line, at) => `${at ? ' '.repeat(8) : dim(localTime(event.at).slice(11))} ${line}`,
    );
    return lines.length > 0 ? printableOn(1, lines.join('\n')) : undefined;
  };
  const { signal, exit } = interruptible();
  const events = (await invocation.project()).events(run, { follow: isOn(invocation, 'follow'), signal });
  await stream(invocation, events, invocation.json ? (event) => JSON.stringify(event) : stamped);
  if (signal.aborted) return exit();
}

export async function prune(invocation: Invocation): Promise<void> {
  const age = flag(invocation, 'older-than');
  const olderThanDays = age === undefined ? undefined : parseDays(age);
  const removed = await (await invocation.project()).prune({ olderThanDays });
  present(invocation, { removed }, () => [`Removed ${count(removed.length, 'finished run')}.`]);
}
