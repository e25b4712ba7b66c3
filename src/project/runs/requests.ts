import { userInfo } from 'node:os';
import type { Decision, Hold } from '../../journal/events.ts';
import type { Request } from '../../journal/records.ts';
import { isDecided, isFinished, openHolds, type RunState } from '../../journal/state.ts';
import { HeddleError } from '../../program/errors.ts';
import { requireValid } from '../../program/valid.ts';
import type { ResumeOptions } from '../api.ts';
import { admitBudget } from './readiness.ts';

/** Turns a person's wish into a request that fits the run as it stands, or refuses it. */
export type Wish = (state: RunState, isOwned: boolean, by?: string) => Request;

/** From the system's account records, since anyone can set `USER`. */
function whoAsks(): string {
  try {
    return userInfo().username;
  } catch {
    return `uid ${process.getuid?.()}`;
  }
}

function refuse(message: string): never {
  throw new HeddleError('RUN-011', message);
}

function requireUnfinished({ status, start }: RunState, what: string): void {
  if (isFinished(status))
    refuse(`The run ${start.run} has ${status === 'cancelled' ? 'been ' : ''}${status}, so ${what}.`);
}

function wayPast({ kind, address, reason }: Hold, run: string): string {
  const command = kind === 'ask' ? `answer ${run} VALUE` : `approve ${run}`;
  return `${reason} ("heddle ${isDecided({ kind }) ? `${command} --at ${address}` : `resume ${run}`}")`;
}

function holdFor(state: RunState, kind: Decision['kind'], at: string | undefined): Hold {
  const { run } = state.start;
  requireUnfinished(state, 'there is nothing to decide');
  const holds = openHolds(state);
  const open = holds.length > 0 ? ` It waits at ${holds.map((hold) => wayPast(hold, run)).join(', ')}.` : '';
  if (at === undefined && holds.length > 1) refuse(`The run ${run} has several holds, so name one with --at.${open}`);
  const fits = (hold: Hold): boolean => isDecided(hold) && (hold.kind === 'ask') === (kind === 'answer');
  const found = holds.find((hold) => fits(hold) && (at === undefined || hold.address === at));
  const what = kind === 'answer' ? 'question' : 'gate';
  return found ?? refuse(`The run ${run} has no open ${what}${at === undefined ? '' : ` at ${at}`}.${open}`);
}

function said(feedback: string | undefined): string | undefined {
  if (typeof (feedback ?? '') !== 'string') refuse('Feedback and words for an agent have to be text.');
  return feedback?.trim() ? feedback : undefined;
}

export function toDecide({ kind, feedback, value }: Omit<Decision, 'by'>, at?: string): Wish {
  let named = at;
  return (state, _isOwned, by = whoAsks()) => {
    const { address, key, approvers, shown } = holdFor(state, kind, named);
    // If the run moves on meanwhile, the decision must not pass to its next hold.
    named = address;
    if (approvers && !approvers.includes(by)) {
      throw new HeddleError('SEC-004', `Only ${approvers.join(', ')} may decide ${address}, and you are ${by}.`);
    }
    if (kind === 'answer') requireValid(shown.schema, value ?? null, `That is no answer to ${address}`);
    return { type: 'decide', address, key, decision: { kind, by, feedback: said(feedback), value } };
  };
}

export function toResume({ feedback, budget, keepHolds }: ResumeOptions): Wish {
  return (state, isOwned, by = whoAsks()) => {
    const { run } = state.start;
    if (state.status !== 'failed') requireUnfinished(state, 'there is nothing to resume. "heddle fork" runs it again');
    if (isOwned && !budget && openHolds(state).every(isDecided)) {
      refuse(`Another process is driving the run ${run}. "heddle log ${run} --follow" shows its progress.`);
    }
    return { type: 'resume', by, feedback: said(feedback), budget: budget && admitBudget(budget), keepHolds };
  };
}

export function toCancel(): Wish {
  return (state, _isOwned, by = whoAsks()) => {
    requireUnfinished(state, 'there is nothing to cancel');
    return { type: 'cancel', by };
  };
}

export function toSteer(text: string, at?: string): Wish {
  return (state) => {
    requireUnfinished(state, 'no agent is left to hear it');
    if (!said(text)) refuse('There are no words to pass on.');
    const step = at === undefined ? undefined : state.steps[at];
    if (at !== undefined && (!step || step.outcome))
      refuse(`No step of the run ${state.start.run} is at work at ${at}.`);
    return { type: 'steer', address: at ?? '', text, by: whoAsks() };
  };
}
