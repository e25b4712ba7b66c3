import type { StepOutcome } from '../../journal/events.ts';
import { HeddleError, messageOf } from '../../program/errors.ts';
import type { ScriptStep } from '../../program/program.ts';
import { clip } from '../../program/template.ts';
import { requireValid } from '../../program/valid.ts';
import type { Json, Schema } from '../../schema/json.ts';
import { inexactNumber } from '../../schema/parse.ts';
import { isStringType } from '../../schema/shape.ts';
import { complaint, ending, hasFailed, lessTrailingNewlines, runCommand } from '../commands.ts';
import { warn } from '../effects.ts';
import { inputsOf, readerOf } from '../inputs.ts';
import type { CommandResult } from '../ports.ts';
import { render, renderAll } from '../references.ts';
import { unlessReused } from '../reuse.ts';
import type { Visit } from '../run.ts';
import { failed, succeeded } from '../visit.ts';

const REPORTED_CHARACTERS = 16_000;

function typedValue(visit: Visit, returns: Schema, result: CommandResult): Json {
  const { name } = visit.step;
  const refuse = (problem: string): never => {
    const message = `The output of ${name} ${problem}`;
    throw new HeddleError('RUN-002', message, { details: [{ path: '', message }] });
  };
  if (result.truncated) refuse('is larger than "limits.max_output_mb". Raise that, or write it to a file.');
  const stdout = (result.stdout ?? '').replace(/^\uFEFF/, '');
  let value: Json = lessTrailingNewlines(stdout);
  try {
    if (!isStringType(returns)) value = JSON.parse(stdout) as Json;
  } catch (error) {
    refuse(`has to be JSON, as "returns" is not a string type: ${messageOf(error)}`);
  }
  requireValid(returns, value, `Invalid output from ${name}`);
  const inexact = typeof value !== 'string' && inexactNumber(stdout);
  if (inexact) warn(visit, `In the output of ${name}, ${inexact}. Have the command print it as a string.`);
  return value;
}

function outcomeFrom(visit: Visit<ScriptStep>, result: CommandResult): StepOutcome {
  const { step, node } = visit;
  const { output, violation } = result;
  const banner = `${step.name} ${ending(result)} after ${(result.durationMs / 1000).toFixed(1)} s.`;
  const hints = hasFailed(result) ? result.hints : [];
  const report = [banner, clip(output.trimEnd(), REPORTED_CHARACTERS), ...hints].filter(Boolean).join('\n\n');
  if (violation) throw HeddleError.from(violation);
  if (hasFailed(result)) {
    const error = {
      code: 'RUN-001',
      message: complaint(`The command of ${step.name}`, result),
      address: node.address,
    } as const;
    return failed(error, { value: output, report, exited: true, usedWorkspace: true });
  }
  return succeeded(step.returns ? typedValue(visit, step.returns, result) : output, {
    report,
    usedWorkspace: true,
  });
}

export async function scriptStep(visit: Visit<ScriptStep>): Promise<StepOutcome> {
  const { step, authority } = visit;
  const { name, workingDir: cwd, secrets, trusted, timeoutMinutes, once } = step;
  const read = readerOf(visit);
  const inputs = await inputsOf(visit);
  const argv = [step.command, ...(await renderAll(step.args, read))];
  const env: Record<string, string> = {};
  for (const [variable, template] of step.env) env[variable] = await render(template, read);
  const stdin = step.stdin && (await render(step.stdin, read));
  const command = { argv, authority, cwd, env, stdin, secrets, trusted, timeoutMinutes };
  const options = { key: 'command', label: name, once, separate: step.returns !== undefined };
  return unlessReused(visit, { context: [argv, env, stdin, inputs], once }, async () =>
    outcomeFrom(visit, await runCommand(visit, command, options)),
  );
}
