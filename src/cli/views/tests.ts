import type { Coverage, Route, TestReport, TestResult } from '../../project/testing/report.ts';
import { dim, yellow } from '../style.ts';
import { count, duration, section, table } from '../text.ts';
import { diagnosticLines } from './diagnostics.ts';
import { mark, warning } from './status.ts';

const MOST_ROUTES = 20;

export function resultLines({ file, passed, problems, diagnostics, warnings, duration_ms }: TestResult): string[] {
  const details = [...problems, ...warnings.map(warning), ...diagnostics.flatMap(diagnosticLines)];
  return [
    `${mark(passed ? 'succeeded' : 'failed')} ${file} ${dim(duration(duration_ms))}`,
    ...details.flatMap((text) => text.split('\n')).map((line) => `    ${line}`.trimEnd()),
  ];
}

function routeText({ step, on, next }: Route): string {
  return `${step}${on === undefined ? '' : ` (${on})`} → ${next ?? 'the end'}`;
}

function coverageRow({ workflow, routes, missed }: Coverage): string[] {
  const lines = missed.slice(0, MOST_ROUTES).map((route) => `${yellow('not taken:')} ${routeText(route)}`);
  if (missed.length > MOST_ROUTES) lines.push(`and ${missed.length - MOST_ROUTES} more, which --json lists`);
  return [workflow, `${routes - missed.length} of ${routes}`, lines.join('\n')];
}

export function reportLines({ tests, coverage }: TestReport, isSuccess: boolean): string[] {
  const failed = tests.filter(({ passed }) => !passed).length;
  const missed = coverage.reduce((sum, one) => sum + one.missed.length, 0);
  const totals = [
    `${count(tests.length - failed, 'test')} passed`,
    ...(failed > 0 ? [`${failed} failed`] : []),
    ...(missed > 0 ? [`${count(missed, 'route')} not taken`] : []),
  ];
  const none = 'There are no tests in .heddle/tests/. "heddle test --record RUN" writes one from a run.';
  return [
    ...section('Routes', table(coverage.map(coverageRow))),
    '',
    tests.length > 0 ? `${mark(isSuccess ? 'succeeded' : 'failed')} ${totals.join(', ')}.` : none,
  ];
}
