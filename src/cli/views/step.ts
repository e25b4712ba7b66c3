import type { ToolCall } from '../../journal/events.ts';
import type { StepDetail } from '../../journal/views.ts';
import { asText } from '../../program/template.ts';
import { bold, dim, red } from '../style.ts';
import { dotted, duration, headline, section } from '../text.ts';
import { failureLines } from './diagnostics.ts';
import { quoteLines, reportLines } from './report.ts';
import { mark, spending, tinted, warning } from './status.ts';

function callLines({ tool, args, ok, code, output }: ToolCall): string[] {
  const call = `  ${mark(ok ? 'succeeded' : 'failed')} ${tool} ${dim(headline(asText(args), 100))}`;
  return ok ? [call] : [call, `    ${red(headline(dotted([code, asText(output)]), 300))}`];
}

function decisionLine({ kind, by, at, feedback, value }: StepDetail['decisions'][number]): string {
  return `  ${dotted([`${kind} by ${by}`, at, feedback, value !== undefined && asText(value)])}`;
}

export function stepLines(step: StepDetail): string[] {
  const { address, kind, status, result, attempts, complexity, prompt, report, value = null, error } = step;
  const facts = [kind, result !== null && `result ${result}`, duration(step.duration_ms), spending(step.usage)];
  const more = [attempts > 1 && `${attempts} attempts`, complexity && `${complexity} tier`, step.reused && 'reused'];
  const text = typeof value === 'string' ? value : JSON.stringify(value, null, 2);
  const isReported = value === null || (report ?? '').includes(text.trim());
  return [
    `${mark(status)} ${bold(address)} ${tinted(status)} ${dim(`· ${dotted([...facts, ...more])}`)}`,
    ...step.warnings.map(warning),
    ...section('Context', prompt ? reportLines(prompt) : []),
    ...section('Script', step.script ? quoteLines(step.script.text) : []),
    ...section('Log', step.log?.flatMap(quoteLines) ?? []),
    ...section('Tool calls', step.calls.flatMap(callLines)),
    ...section('Report', report ? reportLines(report) : []),
    ...section('Value', isReported ? [] : quoteLines(text)),
    ...section('Decisions', step.decisions.map(decisionLine)),
    ...(error ? ['', ...failureLines(error)] : []),
  ];
}
