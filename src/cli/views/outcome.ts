import type { RunSummary } from '../../journal/views.ts';
import { shellWord } from '../../program/shell-word.ts';
import { asText } from '../../program/template.ts';
import { bold, dim } from '../style.ts';
import { dotted, duration } from '../text.ts';
import { failureLines } from './diagnostics.ts';
import { commandLines, holdLines, releaseLines } from './holds.ts';
import { quoteLines, reportLines } from './report.ts';
import { mark, spending, tinted } from './status.ts';

interface Extent {
  /** Shown for a run that succeeded and has no outputs. */
  report?: string;
  /** Leaves out what the holds show. */
  seen?: boolean;
  diffLimit?: number;
}

function statusLine({ run, workflow, status, usage, duration_ms, scripted }: RunSummary): string {
  const facts = dotted([duration(duration_ms), spending(usage), scripted && 'scripted', `run ${run}`]);
  return `${mark(status)} ${bold(workflow)} ${tinted(status)} ${dim(`· ${facts}`)}`;
}

function outputLines({ outputs }: RunSummary): string[] {
  return Object.entries(outputs).flatMap(([name, value]) => {
    const text = asText(value).trimEnd();
    if (text.length <= 80 && !text.includes('\n')) return `  ${bold(`${name}:`)} ${text}`;
    const lines = typeof value === 'string' ? reportLines(text) : quoteLines(JSON.stringify(value, null, 2));
    return [`  ${bold(`${name}:`)}`, ...lines];
  });
}

function paragraphs(summary: RunSummary, { report, seen, diffLimit }: Extent): string[][] {
  const { status, holds, error, reason } = summary;
  if (error) return [failureLines(error)];
  if (status === 'cancelled') return [reason ? [reason] : []];
  if (status !== 'succeeded') return seen ? [] : holds.map((hold) => holdLines(hold, diffLimit));
  const outputs = outputLines(summary);
  return [outputs.length === 0 && report?.trim() ? reportLines(report) : outputs];
}

function nextLines({ run, status, holds, error }: RunSummary): string[] {
  if (status === 'held') return releaseLines(run, holds);
  if (status === 'running') return [...releaseLines(run, holds), ...commandLines([`log ${run} --follow`])];
  if (status === 'interrupted') return commandLines([`resume ${run}`]);
  if (status !== 'failed') return [];
  return commandLines([...(error?.address ? [`show ${run} --step ${shellWord(error.address)}`] : []), `resume ${run}`]);
}

/** Where a run stands, and the commands that take it on. */
export function outcomeLines(summary: RunSummary, extent: Extent = {}): string[] {
  const { branch, remarks = [] } = summary;
  return [
    ...paragraphs(summary, extent).flatMap((lines) => (lines.length > 0 ? ['', ...lines] : [])),
    '',
    statusLine(summary),
    ...(branch ? [`  Its changes are on the branch ${bold(branch)}.`] : []),
    ...remarks.map((remark) => `  ${remark}`),
    ...nextLines(summary),
  ];
}
