import { type Authority, isGranted, narrow, type Permits, USER_AUTHORITY } from './authority.ts';
import { type Program, type Step, workflowOf } from './program.ts';
import type { Settings } from './settings.ts';

/** The config chose the program of `merge.verify`, and only the config narrows it. */
export function authorityToVerify({ permits, allow }: Settings): Authority {
  return narrow(USER_AUTHORITY, { allow, permits: permits && { ...permits, exec: true } });
}

export function permitsWriting({ write }: Permits): boolean {
  return isGranted(write);
}

/** The step has an agent that may write, at any depth. */
export function mayChangeFiles(step: Step, program: Program): boolean {
  if (step.permits && !permitsWriting(step.permits)) return false;
  const calleeMay = (key: string): boolean => workflowOf(program, key).contract.effects.agent_writes;
  switch (step.kind) {
    case 'agent':
      return step.writes || Object.values(step.workflows).some(calleeMay);
    case 'call':
      return !('workflow' in step.target) || calleeMay(step.target.workflow);
    case 'parallel':
      return step.branches.some((branch) => mayChangeFiles(branch, program));
    default:
      return step.kind === 'for_each' && mayChangeFiles(step.body, program);
  }
}
