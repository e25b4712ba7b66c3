import { kindOf, type Program, type Step, type StepKind, workflowOf } from '../program/program.ts';
import { referenceText } from '../program/template.ts';

export interface GraphNode {
  /** Unique in the whole drawing. */
  id: string;
  name: string;
  /** `more` stands for steps that are left out. */
  kind: StepKind | 'start' | 'finish' | 'more';
  /** What the step does, in a few words. */
  detail: string;
  gate?: 'before' | 'after';
  /** It has steps inside, which `inside` holds while it is open. */
  opens?: boolean;
  inside?: Graph;
}

export interface GraphEdge {
  from: string;
  to: string;
  label: string;
  /** A run went this way. */
  taken?: boolean;
}

export interface Graph {
  nodes: GraphNode[];
  edges: GraphEdge[];
}

/** Steps that follow routes, or branches that stand side by side. */
export interface Body {
  steps: Step[];
  routed: boolean;
}

function detailOf(program: Program, step: Step): string {
  switch (step.kind) {
    case 'agent':
      return step.javascript ? 'JavaScript' : `agent ${step.role}`;
    case 'script':
      return `command ${step.command}`;
    case 'call':
      return `call ${'workflow' in step.target ? workflowOf(program, step.target.workflow).name : step.target.generated}`;
    case 'tool':
      return `tool ${step.tool}`;
    case 'wait':
      return `wait ${step.seconds} s`;
    case 'end':
      return `end as ${step.status}`;
    case 'for_each':
      return `${detailOf(program, step.body)}, for each of ${referenceText(step.items)}`;
    default:
      return step.kind;
  }
}

export function bodyOf(program: Program, step: Step): Body | undefined {
  if (step.kind === 'parallel') return { steps: step.branches, routed: false };
  if (step.kind === 'for_each') return bodyOf(program, step.body);
  if (step.kind !== 'call' || !('workflow' in step.target)) return undefined;
  return { steps: workflowOf(program, step.target.workflow).steps, routed: true };
}

export function nodeOf(program: Program, step: Step, id: string): GraphNode {
  const gate = step.gate && (step.gate.before ? 'before' : 'after');
  const opens = bodyOf(program, step) !== undefined;
  return { id, name: step.name, kind: kindOf(step), detail: detailOf(program, step), gate, opens };
}
