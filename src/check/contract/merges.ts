import type { Effects } from '../../program/contract.ts';
import { WORKFLOW_TOOL } from '../../program/program.ts';
import type { Node } from '../unit.ts';

/** Whether the step works in a worktree that may have to be merged. `effects` are its own. */
export function merges({ step, parent, tools }: Node, effects: Partial<Effects>[]): boolean {
  if (!effects.some((part) => part.agent_writes)) return false;
  if (step.kind === 'agent' && (step.isolation || step.javascript?.isolates)) return true;
  // A script that the agent writes may ask for one.
  if (tools.includes(WORKFLOW_TOOL)) return true;
  const around = parent?.step;
  if (around?.kind === 'parallel') return Math.min(around.concurrency, around.branches.length) > 1;
  return around?.kind === 'for_each' && Math.min(around.concurrency, around.maxItems) > 1;
}
