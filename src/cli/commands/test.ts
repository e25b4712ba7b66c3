import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf } from '../../program/errors.ts';
import type { TestResult } from '../../project/testing/report.ts';
import { interruptible } from '../interrupt.ts';
import { EXIT, flag, type Invocation, isOn, misuse } from '../invocation.ts';
import { present, print, tell } from '../output.ts';
import { green } from '../style.ts';
import { junitXml } from '../views/junit.ts';
import { reportLines, resultLines } from '../views/tests.ts';

function writeReport(path: string, xml: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, xml);
  } catch (error) {
    throw misuse(`The JUnit report cannot be written to ${path}: ${messageOf(error)}`);
  }
}

async function record(invocation: Invocation, run: string, signal: AbortSignal): Promise<boolean> {
  if (invocation.words.length > 0)
    throw misuse('--record takes a run, and no test file. It names the new file itself.');
  const result = await (await invocation.project()).recordTest(run, { signal });
  if (signal.aborted) return false;
  const advice = result.passed ? [] : ['It does not pass as it is. Edit it, and run: heddle test'];
  present(invocation, result, () => [`${green('wrote')} ${result.file}`, ...resultLines(result), ...advice]);
  return result.passed;
}

async function runAll(invocation: Invocation, signal: AbortSignal): Promise<boolean> {
  const onResult = (result: TestResult): void => (invocation.json ? tell : print)(resultLines(result));
  const report = await (await invocation.project()).test(invocation.words, { signal, onResult });
  const isCovered = report.coverage.every(({ missed }) => missed.length === 0);
  const passed = report.passed && (isCovered || !isOn(invocation, 'strict'));
  const junit = flag(invocation, 'junit');
  if (junit !== undefined) writeReport(junit, junitXml(report));
  present(invocation, { ...report, passed }, () => (signal.aborted ? ['Interrupted.'] : reportLines(report, passed)));
  return passed;
}

export async function test(invocation: Invocation): Promise<number> {
  const { signal, exit, release } = interruptible();
  const run = flag(invocation, 'record');
  const passed = await (run === undefined ? runAll(invocation, signal) : record(invocation, run, signal)).finally(
    release,
  );
  if (signal.aborted) return exit();
  return passed ? EXIT.ok : EXIT.failed;
}
