import { stripVTControlCharacters } from 'node:util';
import type { RunEvent, StepOutcome } from '../journal/events.ts';
import { shellWord } from '../program/shell-word.ts';
import { code, collapsed, fenced, fitted } from '../tools/github/markdown.ts';
import type { Job } from './job.ts';

interface Ran {
  exit: number;
  timedOut: boolean;
  output: string;
  durationMs: number;
  hints: string[];
}

type Cut = (text: string) => string;

export function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

function logLink({ url, env }: Job): string {
  return env.GITHUB_RUN_ID ? ` [The job's log](${url}/actions/runs/${env.GITHUB_RUN_ID})` : '';
}

function ifCut(text: string, cut: Cut, run: string, address: string): string | false {
  return (
    cut(text) !== text &&
    `_Cut to fit a comment. All of it:_ ${code(`heddle show ${run} --step ${shellWord(address)}`)}`
  );
}

function commandResult(run: string, address: string, { exit, timedOut, output, durationMs, hints }: Ran): string {
  const hasFailed = timedOut || exit !== 0;
  const how = `${timedOut ? 'timed out' : `exit code ${exit}`}, ${(durationMs / 1000).toFixed(1)} s`;
  const plain = stripVTControlCharacters(output).replaceAll('\0', '');
  return fitted((cut) =>
    paragraphs(
      `**${code(address)} command ${hasFailed ? 'failed' : 'succeeded'}** (${how})`,
      ifCut(plain, cut, run, address),
      plain.trim() && collapsed('command output', fenced(cut(plain))),
      hasFailed && hints.length > 0 && fenced(hints.join('\n')),
    ),
  );
}

function stepReport(run: string, address: string, outcome: StepOutcome, warnings: string[]): string {
  const { result, report = '', value, error } = outcome;
  const isTyped = value !== undefined && value !== null && value !== report;
  // The report comes last, where a fence or a tag that it leaves open can hide nothing.
  return fitted((cut) =>
    paragraphs(
      `**${code(address)}**${result === 'pass' ? '' : ` · ${code(result)}`}`,
      warnings.length > 0 && collapsed('warnings', fenced(cut(warnings.join('\n')))),
      isTyped && collapsed('value', fenced(cut(JSON.stringify(value, null, 2)), 'json')),
      ifCut(report, cut, run, address),
      error ? fenced(cut(report)) : cut(report),
    ),
  );
}

/** Gives the comment that an event is worth, if any. It never shows a command line. */
export function reporter(job: Job): (event: RunEvent, run: string) => string | undefined {
  const warnings = new Map<string, string[]>();
  const commands = new Set<string>();
  return (event, run) => {
    if (event.type === 'run.started') {
      const { workflow, notices, answers } = event.start;
      const opening = `Started ${code(workflow)} as ${code(run)}${answers ? ', on scripted answers' : ''}.${logLink(job)}`;
      return fitted(() => paragraphs(opening, notices.length > 0 && fenced(notices.join('\n'))));
    }
    if (!('address' in event)) return undefined;
    const { address } = event;
    if (event.type === 'step.warned') warnings.set(address, [...(warnings.get(address) ?? []), event.message]);
    if (event.type === 'effect.started' && event.key === 'command')
      return `**${code(address)} command started.**${logLink(job)}`;
    if (event.type === 'effect.finished' && event.key === 'command' && event.value) {
      commands.add(address);
      return commandResult(run, address, event.value as Ran);
    }
    if (event.type !== 'step.finished') return undefined;
    const { report, error, exited } = event.outcome;
    const warned = warnings.get(address) ?? [];
    warnings.delete(address);
    const isTold = commands.delete(address) ? !error || exited : (error?.address ?? address) !== address;
    return isTold || (!report && warned.length === 0) ? undefined : stepReport(run, address, event.outcome, warned);
  };
}
