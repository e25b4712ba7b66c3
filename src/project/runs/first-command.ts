import type { Workspace } from '../../engine/ports.ts';
import type { RunState } from '../../journal/state.ts';
import { narrow, USER_AUTHORITY } from '../../program/authority.ts';
import { type Program, workflowOf } from '../../program/program.ts';

/** A sandbox takes as long to make as the engine does to start, so a run that stands before a command has both at once. */
export async function expectFirstCommand(workspace: Workspace, program: Program, state: RunState): Promise<void> {
  const workflow = workflowOf(program);
  const next = state.frames['']?.next ?? state.start.entry?.step;
  const step = next === undefined ? workflow.steps[0] : workflow.steps.find(({ name }) => name === next);
  if (step?.kind !== 'script' || step.stdin || step.permits) return;
  const { command, workingDir: cwd, secrets, trusted, timeoutMinutes, returns } = step;
  const authority = narrow(narrow(USER_AUTHORITY, program.settings), workflow);
  const expected = { argv: [command], authority, cwd, secrets, trusted, timeoutMinutes, key: '' };
  workspace.expect?.(expected, { separate: returns !== undefined });
  // Its supervisor is given what it needs in a turn of the event loop.
  await new Promise(setImmediate);
}
