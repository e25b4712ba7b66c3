import { releasesOf } from '../../journal/releases.ts';
import type { HoldView } from '../../journal/views.ts';
import { describeType } from '../../schema/shape.ts';
import { columns } from '../outlets.ts';
import { bold, cyan, dim } from '../style.ts';
import { wrap } from '../text.ts';
import { DIFF_LINES, diffLines, reportLines } from './report.ts';
import { mark } from './status.ts';

function facts({ schema, approvers }: HoldView): string[] {
  return [
    ...(schema ? [dim(`  The answer's type: ${describeType(schema)}`)] : []),
    ...(approvers ? [dim(`  Who may decide: ${approvers.join(', ')}`)] : []),
  ];
}

/** All that a person is deciding on. */
export function holdLines(hold: HoldView, diffLimit = DIFF_LINES): string[] {
  const { address, reason, message, report, diff } = hold;
  return [
    `${mark('held')} ${bold(address || 'The run')} ${dim(reason)}`,
    ...message.split('\n').flatMap((line) => wrap(`  ${line}`, columns(2) - 1)),
    ...facts(hold),
    ...(report?.trim() ? ['', ...reportLines(report)] : []),
    ...(diff ? ['', ...diffLines(diff, diffLimit)] : []),
  ];
}

export function commandLines(commands: string[]): string[] {
  return [...new Set(commands)].map((command) => `  ${cyan(`heddle ${command}`)}`);
}

export function releaseLines(run: string, holds: HoldView[]): string[] {
  return commandLines(holds.flatMap((hold) => releasesOf(run, hold)));
}
