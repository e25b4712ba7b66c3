import type { RunEvent, RunStart, ToolCall } from '../../journal/events.ts';
import { dollars } from '../../program/dollars.ts';
import { asText } from '../../program/template.ts';
import { bold, dim, red } from '../style.ts';
import { dotted, headline } from '../text.ts';
import { quoteLines } from './report.ts';
import { mark, spending, tinted, warning } from './status.ts';

const BRIEF = 160;

export function openingLines(start: RunStart): string[] {
  const { run, workflow, answers, model, foundModel, fork, notices } = start;
  const speaker = answers
    ? 'scripted answers, no model'
    : (model ?? (foundModel && `${foundModel}, as no model is set`));
  return [
    `${bold(workflow)} ${dim(`· ${dotted([`run ${run}`, fork && `fork of ${fork.run}`, speaker])}`)}`,
    ...notices.map(warning),
  ];
}

/** What is worth a line while a run goes on without a terminal. */
export function progressLine(event: RunEvent, run: string): string[] {
  switch (event.type) {
    case 'run.started':
      return openingLines(event.start);
    case 'run.resumed':
      return event.notices?.map(warning) ?? [dim(`run ${run} goes on`)];
    case 'step.started':
      return [`${mark('running')} ${event.address} ${dim(event.kind)}`];
    case 'effect.started':
      return event.kind === 'tool' ? [dim(`  ${event.address} ${headline(event.label ?? '', BRIEF)}`)] : [];
    case 'step.finished': {
      const { status, result, reused, error } = event.outcome;
      const facts = dotted([headline(result, BRIEF), reused && 'reused', error && headline(error.message, BRIEF)]);
      return [`${mark(status)} ${event.address} ${facts}`];
    }
    case 'step.retried':
      return [warning(`${event.address} is tried again after: ${headline(event.error.message, BRIEF)}`)];
    case 'step.logged':
      return [`  ${dim(event.address)} ${(event.kind === 'phase' ? bold : String)(headline(event.text, 1000))}`];
    case 'step.warned':
      return [warning(`${event.address}: ${event.message}`)];
    case 'hold.opened':
      return [`${mark('held')} ${event.hold.address} holds: ${event.hold.reason}`];
    case 'hold.released': {
      const { kind, by, feedback, value } = event.decision;
      const words = feedback ?? (value === undefined ? undefined : asText(value));
      return [`${mark('held')} ${event.address} ${kind} by ${by}${words ? `: ${headline(words, BRIEF)}` : ''}`];
    }
    default:
      return [];
  }
}

function effectLines(event: RunEvent & { type: 'effect.finished' }): string[] {
  const { address, kind, error, usage } = event;
  const call = kind === 'tool' ? (event.value as ToolCall | undefined) : undefined;
  const problem = error?.message ?? (call && !call.ok ? `${call.tool}: ${asText(call.output)}` : undefined);
  if (problem !== undefined) return [`  ${dim(address)} ${red(headline(problem, BRIEF))}`];
  if (kind !== 'model' || !usage) return [];
  const { usd = 0, input_tokens = 0, output_tokens = 0, unpriced_tokens } = usage;
  const spent = spending({ usd: unpriced_tokens ? null : usd, input_tokens, output_tokens });
  return spent ? [dim(`  ${address} model replied · ${spent}`)] : [];
}

/** The progress lines, with reports, spending and what people did. */
export function logLines(event: RunEvent, run: string): string[] {
  switch (event.type) {
    case 'effect.finished':
      return effectLines(event);
    case 'step.finished': {
      const { report } = event.outcome;
      return [...progressLine(event, run), ...(report?.trim() ? quoteLines(report) : [])];
    }
    case 'step.steered':
      return [`${event.by} steers: ${headline(event.text, BRIEF)}`];
    case 'run.granted': {
      const limits = Object.entries(event.budget).map(([key, n]) => (key === 'usd' ? dollars(n) : `${n} ${key}`));
      return [`${event.by} sets the budget: ${limits.join(', ')}`];
    }
    case 'run.stopped':
      if (event.status === 'interrupted' && event.wake)
        return [dim(`run waits until ${new Date(event.wake).toISOString()}`)];
      return [`${mark(event.status)} run ${dotted([tinted(event.status), event.error?.code, event.reason])}`];
    default:
      return progressLine(event, run);
  }
}
