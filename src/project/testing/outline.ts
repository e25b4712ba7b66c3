import { matching } from '../../check/roles.ts';
import { isScript, type SourceFile, type Sources, type WorkflowTarget } from '../../check/sources.ts';
import type { StepSyntax } from '../../language/syntax.ts';
import { parseWorkflow } from '../../language/workflow.ts';
import { own } from '../../schema/json.ts';

/** What one segment of an address stands for: a step, a branch, or a workflow that an agent calls as a tool. */
export interface Part {
  name: string;
  /** For a step of the file that was asked about, its name there, which for a branch is `STEP.BRANCH`. */
  known?: string;
  inside: Part[];
}

/** The parts at the top of a workflow, and all at any depth. Only the syntax is read, so the files may have errors. */
export function outlineOf(sources: Sources, workflow: string, about: SourceFile): { top: Part[]; all: Part[] } {
  const all: Part[] = [];
  const read = new Map<string, Part[]>();
  const listed = (part: Part): Part => all[all.push(part) - 1] as Part;

  function insideOf(step: StepSyntax, file: SourceFile, path: string): Part[] {
    if (step.kind === 'for_each') return insideOf(step.body, file, path);
    if (step.kind === 'parallel') return step.branches.map((branch) => partOf(branch, file, `${path}.${branch.name}`));
    if (step.kind === 'call') return partsOf(step.target.value, file);
    if (step.kind !== 'agent') return [];
    const patterns =
      step.workflows?.map(({ value }) => value) ?? own(sources.settings.agents, step.role.value)?.workflows;
    const names = patterns ? matching(patterns, sources.workflowNames(file)) : [];
    return names.map((name) => listed({ name: `wf_${name}`, inside: partsOf(name, file) }));
  }

  function partOf(step: StepSyntax, file: SourceFile, path: string): Part {
    return listed({
      name: step.name,
      known: file.id === about.id ? path : undefined,
      inside: insideOf(step, file, path),
    });
  }

  function partsOf(target: WorkflowTarget, from?: SourceFile): Part[] {
    const file = sources.workflow(target, from);
    if ('missing' in file || isScript(file)) return [];
    if (!read.has(file.id)) {
      // It is entered before it is filled, which ends a cycle.
      const parts: Part[] = [];
      read.set(file.id, parts);
      for (const step of parseWorkflow(file).syntax?.steps ?? []) parts.push(partOf(step, file, step.name));
    }
    return read.get(file.id) as Part[];
  }

  return { top: partsOf(workflow), all };
}
