import type { CallToolResult } from '@modelcontextprotocol/server';
import { releasesOf } from '../journal/releases.ts';
import type { HoldView, RunSummary } from '../journal/views.ts';
import type { Failure } from '../program/errors.ts';
import { clip } from '../program/template.ts';

const REPORT_CHARACTERS = 8000;

const asContent = (value: unknown): CallToolResult['content'] => [{ type: 'text', text: JSON.stringify(value) }];

function holdOf(run: string, hold: HoldView): object {
  const { address, reason, message, report } = hold;
  const command = `heddle ${releasesOf(run, hold)[0]}`;
  return { address, reason, message, report: report && clip(report, REPORT_CHARACTERS), command_for_the_user: command };
}

function adviceFor({ run, status, reason }: RunSummary): string | undefined {
  if (status === 'running')
    return 'The run goes on. Follow it with run_status; calling the workflow again starts another.';
  if (status === 'held')
    return 'The run has not failed: it waits for a person. Tell the user, who decides in a terminal.';
  return status === 'interrupted' ? `Its process ended. The user can go on with: heddle resume ${run}` : reason;
}

function viewOf(summary: RunSummary): Record<string, unknown> {
  const { run, workflow, status, outputs, holds, error, usage } = summary;
  const message = adviceFor(summary);
  return { run, workflow, status, message, outputs, holds: holds.map((hold) => holdOf(run, hold)), error, usage };
}

export function statusResult(summary: RunSummary): CallToolResult {
  const view = viewOf(summary);
  return { content: asContent(view), structuredContent: view };
}

/**
 * Clients hold `structuredContent` to the tool's `outputSchema`, and demand it unless there is `isError`. So every stop
 * without outputs is an error, and has its structure in its text.
 */
export function workflowResult(summary: RunSummary): CallToolResult {
  const { status, outputs, run } = summary;
  if (status !== 'succeeded') return { isError: true, content: asContent(viewOf(summary)) };
  return { content: asContent(outputs), structuredContent: outputs, _meta: { 'heddle/run': run } };
}

export function refusalResult(error: Failure): CallToolResult {
  return { isError: true, content: asContent({ error }) };
}
