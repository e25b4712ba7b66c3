import type { TestReport, TestResult } from '../../project/testing/report.ts';
import { printable } from '../style.ts';
import { diagnosticLines } from './diagnostics.ts';

/** XML has no way to write most control characters, or half of a surrogate pair. */
function escaped(text: string): string {
  return printable(text)
    .replace(/[\p{Surrogate}\ufffe\uffff]/gu, '\ufffd')
    .replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

const seconds = (tests: TestResult[]): string =>
  (tests.reduce((sum, { duration_ms }) => sum + duration_ms, 0) / 1000).toFixed(3);

function caseLines(test: TestResult): string[] {
  const { file, workflow = 'heddle', passed, problems, diagnostics } = test;
  const name = escaped(file);
  const opening = `    <testcase name="${name}" classname="${escaped(workflow)}" file="${name}" time="${seconds([test])}"`;
  if (passed) return [`${opening}/>`];
  const message = escaped(problems[0]?.split('\n')[0] ?? '');
  const detail = escaped([...problems, ...diagnostics.flatMap(diagnosticLines)].join('\n'));
  return [`${opening}>`, `      <failure message="${message}">${detail}</failure>`, '    </testcase>'];
}

export function junitXml({ tests }: TestReport): string {
  const failures = tests.filter(({ passed }) => !passed).length;
  const totals = `name="heddle" tests="${tests.length}" failures="${failures}" errors="0" time="${seconds(tests)}"`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${totals}>`,
    `  <testsuite ${totals}>`,
    ...tests.flatMap(caseLines),
    '  </testsuite>',
    '</testsuites>',
    '',
  ].join('\n');
}
