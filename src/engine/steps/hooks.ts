import { HeddleError } from '../../program/errors.ts';
import type { AgentStep, Hook } from '../../program/program.ts';
import { complaint, hasFailed, runCommand } from '../commands.ts';
import { warn } from '../effects.ts';
import { readerOf } from '../inputs.ts';
import { lookUp, render, renderAll } from '../references.ts';
import type { Visit } from '../run.ts';

/** Gives what went wrong, if anything did. */
async function runHook(
  visit: Visit,
  hook: Hook,
  name: 'pre_hook' | 'post_hook',
  index: number,
): Promise<string | undefined> {
  const { path, timeoutMinutes, trusted } = hook;
  const subject = `The ${name} ${path}`;
  try {
    const argv = [path, ...(await renderAll(hook.args, readerOf(visit)))];
    const command = { argv, authority: visit.authority, contained: true, timeoutMinutes, trusted };
    const result = await runCommand(visit, command, { key: `${name}:${index}`, label: `${name} ${path}` });
    return hasFailed(result) ? complaint(subject, result) : undefined;
  } catch (thrown) {
    return `${subject} did not run. ${visit.run.failureOf(thrown).message}`;
  }
}

export async function runPreHooks(visit: Visit<AgentStep>): Promise<void> {
  for (const [index, hook] of visit.step.preHooks.entries()) {
    const problem = await runHook(visit, hook, 'pre_hook', index);
    visit.signal.throwIfAborted();
    if (problem) throw new HeddleError('RUN-004', problem);
  }
}

/** They run even when the step has used up its own time or budget. */
export async function runPostHooks(visit: Visit<AgentStep>): Promise<void> {
  for (const [index, hook] of visit.step.postHooks.entries()) {
    const problem = await runHook({ ...visit, signal: visit.outerSignal }, hook, 'post_hook', index);
    if (problem) warn(visit, problem);
  }
}

/** What the hooks are given, as part of the step's context. */
export function hookArguments(visit: Visit<AgentStep>): Promise<string[]> {
  const templates = [...visit.step.preHooks, ...visit.step.postHooks].flatMap(({ args }) => args);
  return Promise.all(templates.map((template) => render(template, (reference) => lookUp(visit, reference), String)));
}
