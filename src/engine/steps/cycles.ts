import { HeddleError } from '../../program/errors.ts';
import { type Program, type Workflow, workflowOf } from '../../program/program.ts';
import type { Frame } from '../run.ts';

/**
 * A generated workflow may not reach one that is waiting for it, which only the run can tell. They are compared by
 * meaning, so a file that has been written anew since it was called is another workflow.
 */
export function requireNoCycle(frame: Frame, generated: Program): Program {
  const reached = new Set(Object.values(generated.workflows).map(({ contract }) => contract.hash));
  const waiting: Workflow[] = [];
  for (let open: Frame | undefined = frame; open; open = open.caller) waiting.unshift(open.workflow);
  const first = waiting.find(({ contract }) => reached.has(contract.hash));
  if (!first) return generated;
  const root = workflowOf(generated);
  const around = [...waiting.slice(waiting.indexOf(first)), root];
  if (first.contract.hash !== root.contract.hash) around.push(first);
  const cycle = around.map(({ name }) => name).join(' → ');
  const fix = 'Remove one of the calls. To repeat work, loop with "next".';
  throw new HeddleError(
    'COMP-003',
    `With the generated ${root.name}, workflows call each other in a cycle: ${cycle}. ${fix}`,
  );
}
