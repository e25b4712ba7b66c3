import { SUBMITTED_SCRIPT } from '../../journal/fold-steps.ts';
import { parseScript } from '../../language/javascript/parse.ts';
import { HeddleError, refusalFor } from '../../program/errors.ts';
import { type AgentStep, WORKFLOW_TOOL } from '../../program/program.ts';
import { requireValid } from '../../program/valid.ts';
import type { Json } from '../../schema/json.ts';
import type { Activity } from '../activity.ts';
import { note } from '../effects.ts';
import { addressOfCall } from '../made-up.ts';
import type { Visit } from '../run.ts';
import { arrive, outcomeOf } from '../visit.ts';
import { workflowNames } from './steps.ts';

type Submission = { script: string; args?: Json };

/** A model's script has the tools and workflows of its agent, whatever its `meta` says. */
function stepOf({ step, frame }: Visit<AgentStep>, { script: text, args = {} }: Submission): AgentStep {
  const { syntax, diagnostics } = parseScript(
    { file: 'script', name: WORKFLOW_TOOL, text },
    frame.program.settings.limits,
  );
  const [parsed] = syntax?.steps ?? [];
  if (parsed?.kind !== 'agent' || !parsed.javascript || diagnostics.length > 0) {
    throw new HeddleError('RUN-008', refusalFor(diagnostics)?.message ?? 'That is no script.');
  }
  requireValid(parsed.javascript.typed ? syntax?.inputSchema : undefined, args, 'Invalid args');
  const { role, tools, writes, workflows } = step;
  const roles = Object.keys(frame.program.roles);
  return {
    kind: 'agent',
    name: WORKFLOW_TOOL,
    hash: parsed.javascript.digest,
    javascript: { ...parsed.javascript, roles, isolated: true, submitted: { args } },
    role,
    tools,
    writes,
    workflows,
    returns: parsed.returns,
    inputs: [],
    conditions: [],
    maxVisits: parsed.maxVisits,
    preHooks: [],
    postHooks: [],
  };
}

/** Runs the script that an agent has submitted, as a step inside the agent's. Gives what the model is told. */
export async function runSubmitted(
  visit: Visit<AgentStep>,
  key: string,
  given: Json,
  stop?: AbortSignal,
): Promise<Json> {
  const submission = given as Submission;
  const step = stepOf(visit, submission);
  const address = addressOfCall(visit, key, WORKFLOW_TOOL);
  const signal = stop ? AbortSignal.any([visit.signal, stop]) : visit.signal;
  const run = async (activity: Activity): Promise<Json> => {
    const inner = arrive({ ...visit, activity, signal, feedback: [] }, step, address, visit.node.address);
    if (!inner.node.outcome)
      note(inner, SUBMITTED_SCRIPT, () => ({ text: submission.script, workflows: workflowNames(step) }));
    const { error, value = null } = await outcomeOf(inner);
    const { warnings } = inner.node;
    if (error) throw HeddleError.from({ ...error, message: [error.message, ...warnings].join('\n') });
    return { ...(warnings.length > 0 && { warnings: [...warnings] }), result: value };
  };
  return visit.activity.lend(() => visit.activity.child({}, run));
}
