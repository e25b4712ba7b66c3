import type { RunStatus } from '../../journal/events.ts';
import type { StepSummary, UsageView } from '../../journal/views.ts';
import { cyan, dim, green, type Paint, red, yellow } from '../style.ts';
import { cost, count, dotted } from '../text.ts';

type Status = RunStatus | StepSummary['status'];

const LOOKS: Record<Status, [mark: string, colour: Paint]> = {
  running: ['▸', cyan],
  held: ['◆', yellow],
  interrupted: ['■', yellow],
  succeeded: ['✓', green],
  failed: ['✗', red],
  cancelled: ['■', red],
  skipped: ['-', dim],
};

export function tinted(status: Status, text: string = status): string {
  return LOOKS[status][1](text);
}

export function mark(status: Status): string {
  return tinted(status, LOOKS[status][0]);
}

export function spending(usage: Pick<UsageView, 'usd' | 'input_tokens' | 'output_tokens'>): string {
  const tokens = usage.input_tokens + usage.output_tokens;
  return dotted([cost(usage), tokens > 0 && count(tokens, 'token')]);
}

export function warning(text: string): string {
  return `${yellow('warning:')} ${text}`;
}
