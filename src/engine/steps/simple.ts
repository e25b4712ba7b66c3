import type { StepOutcome } from '../../journal/events.ts';
import { type Code, HeddleError } from '../../program/errors.ts';
import type { AskStep, DecideStep, EndStep, ToolStep, WaitStep } from '../../program/program.ts';
import { asText, unavailable } from '../../program/template.ts';
import { requireValid } from '../../program/valid.ts';
import type { Json } from '../../schema/json.ts';
import { note } from '../effects.ts';
import { hold } from '../holds.ts';
import { expressionOf, inputsOf, readerOf } from '../inputs.ts';
import { waitUntil } from '../parking.ts';
import { render } from '../references.ts';
import { unlessReused } from '../reuse.ts';
import type { Visit } from '../run.ts';
import { lessLeftOut } from '../signature.ts';
import { callTool } from '../tools.ts';
import { failed, succeeded } from '../visit.ts';

function resultFrom(value: Json): string {
  return typeof value === 'string' || typeof value === 'boolean' ? String(value) : 'pass';
}

export async function toolStep(visit: Visit<ToolStep>): Promise<StepOutcome> {
  const { tool, returns, inputs } = visit.step;
  const signature = visit.frame.program.tools[tool];
  const args = inputs.length === 0 ? {} : lessLeftOut(await inputsOf(visit), signature?.input ?? {});
  return unlessReused(visit, { context: args, once: signature?.once }, async () => {
    const { ok, code, output, details } = await callTool(visit, 'tool', tool, args, false);
    if (!ok) throw new HeddleError(code as Code, asText(output), { details });
    requireValid(returns, output, `Invalid result from ${tool}`);
    return succeeded(output, { usedWorkspace: true });
  });
}

export async function decideStep(visit: Visit<DecideStep>): Promise<StepOutcome> {
  const { name, expression, inputs, returns } = visit.step;
  const value = await expressionOf(visit, expression, inputs);
  requireValid(returns, value, `Invalid value from ${name}`);
  return unlessReused(visit, { context: value }, async () => succeeded(value, { result: resultFrom(value) }));
}

export async function askStep(visit: Visit<AskStep>): Promise<StepOutcome> {
  const { question, returns: schema = { type: 'string' }, gate } = visit.step;
  await inputsOf(visit);
  const message = await render(question, readerOf(visit), unavailable);
  const asking = { key: 'ask', kind: 'ask', approvers: gate?.approvers, show: () => ({ message, schema }) } as const;
  const { value = null } = await hold(visit, asking);
  return succeeded(value, { result: resultFrom(value), report: `${message}\n\nA person answered: ${asText(value)}` });
}

export function waitStep(visit: Visit<WaitStep>): Promise<StepOutcome> {
  return unlessReused(visit, { context: null }, async () => {
    const until = note(visit, 'until', () => Date.now() + visit.step.seconds * 1000);
    if (!visit.run.host.standIns) await waitUntil(visit, until);
    return succeeded(null);
  });
}

export async function endStep(visit: Visit<EndStep>): Promise<StepOutcome> {
  const { name, status, message } = visit.step;
  const report = message && (await render(message, readerOf(visit), unavailable));
  if (status === 'succeeded') return succeeded(null, { request: 'end', report });
  const error = {
    code: 'RUN-012',
    message: report ?? `${name} ended the workflow as failed.`,
    address: visit.node.address,
  } as const;
  return failed(error, { request: 'end', value: null, report });
}
