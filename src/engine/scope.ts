import type { ToolCall } from '../journal/events.ts';
import { HeddleError } from '../program/errors.ts';
import { type AgentStep, WORKFLOW_TOOL } from '../program/program.ts';
import { isObject, type Json, own } from '../schema/json.ts';
import { effect, recall, warn } from './effects.ts';
import { hold } from './holds.ts';
import { spend } from './ledger.ts';
import { addressOfCall, madeUpCall } from './made-up.ts';
import type { Scope } from './ports.ts';
import { emit, type Visit } from './run.ts';
import { asToolCall, callTool } from './tools.ts';
import { arrive, outcomeOf } from './visit.ts';

/** A workflow that an agent calls is a call step inside the agent's. */
async function callWorkflow(visit: Visit<AgentStep>, key: string, name: string, args: Json): Promise<Json> {
  const { node, step, frame } = visit;
  const target = own(step.workflows, name);
  if (target === undefined) throw new HeddleError('SEC-004', `${name} is not among the workflows of ${step.name}.`);
  if (!isObject(args)) throw new HeddleError('RUN-002', `The arguments of ${name} have to be an object.`);
  const call = madeUpCall(frame.program, name, target, args);
  const address = addressOfCall(visit, key, name);
  const { error, value = null } = await visit.activity.lend(() =>
    visit.activity.child({}, (activity) => {
      const place = { ...visit, activity, feedback: [], sideBySide: true, calledByModel: true };
      return outcomeOf(arrive(place, call, address, node.address));
    }),
  );
  if (error) throw HeddleError.from(error);
  return value;
}

function wordsFor({ run, node: { address } }: Visit): number[] {
  const meant = ({ address: to }: { address: string }): boolean =>
    to === '' || to === address || address.startsWith(`${to}/`) || address.startsWith(`${to}[`);
  return run.state.steering.filter(meant).map(({ seq }) => seq);
}

function steering(visit: Visit, before: string): string[] {
  const { address, effects } = visit.node;
  const key = `${before}:steering`;
  if (!effects[key] && !effects[before]?.outcome) {
    const seqs = wordsFor(visit);
    if (seqs.length > 0) emit(visit, { type: 'step.heard', address, key, seqs });
  }
  return (effects[key]?.outcome?.value as string[] | undefined) ?? [];
}

export function scopeOf(visit: Visit<AgentStep>): Scope {
  const { run, node, frame, authority, signal } = visit;
  return {
    address: node.address,
    attempt: node.attempt,
    program: frame.program,
    start: run.state.start,
    authority,
    workspace: visit.workspace,
    seat: visit.seat,
    signal,
    effect: (what, perform) => effect(visit, what, perform),
    spend: (spending) => spend(visit, spending),
    recall: (key, kind, compute) => recall(visit, key, kind, compute),
    tool: (key, name, args, options) => callTool(visit, key, name, args, options?.readOnly ?? false),
    workflow: (key, name, args): Promise<ToolCall> =>
      effect(visit, { key, kind: 'tool', label: name, encloses: true }, () =>
        asToolCall(visit, name, args, () => callWorkflow(visit, key, name, args)),
      ),
    script: (key, args, stop): Promise<ToolCall> =>
      effect(visit, { key, kind: 'tool', label: WORKFLOW_TOOL, encloses: true }, async () => {
        const { runSubmitted } = await import('./javascript/submit.ts');
        return asToolCall(visit, WORKFLOW_TOOL, args, () => runSubmitted(visit, key, args, stop));
      }),
    steering: (key) => steering(visit, key),
    isSteered: () => wordsFor(visit).length > 0,
    hold: (key, kind, shown) => hold(visit, { key, kind, show: () => shown }),
    warn: (message) => warn(visit, message),
    stream: (text) => run.host.onText?.(text, node.address),
  };
}
