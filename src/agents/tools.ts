import type { Scope } from '../engine/ports.ts';
import type { ToolCall } from '../journal/events.ts';
import type { ToolSignature } from '../program/contract.ts';
import type { Code } from '../program/errors.ts';
import { type AgentStep, type Skill, workflowOf } from '../program/program.ts';
import { asText, clip } from '../program/template.ts';
import { isObject, type Json, own, type Schema } from '../schema/json.ts';

/** A tool as one agent has it. */
export interface AgentTool {
  name: string;
  description: string;
  input: Schema;
  /** Neighbouring calls in one lane run together. A call with no lane runs alone. */
  lane?: 'read' | 'workflow';
  /** False where no call could succeed. A call is answered all the same, with the reason. */
  useful?(): boolean | Promise<boolean>;
  /** Performs and records the call. */
  call(key: string, args: Json): Promise<ToolCall>;
}

/** Records a call that the turn loop answered itself, so that it is listed with those that the engine made. */
export function record(scope: Scope, key: string, call: ToolCall): Promise<ToolCall> {
  return scope.recall(key, 'tool', () => call);
}

export function refusal(tool: string, args: Json, code: Code, message: string): ToolCall {
  return { tool, args, ok: false, code, output: message };
}

/** In characters. The journal keeps the whole result. */
const LONGEST_RESULT = 60_000;

/** A call's outcome, as a model is told it. */
export function resultText({ ok, code, output }: ToolCall): string {
  const text = clip(asText(output), LONGEST_RESULT);
  return ok ? text || '(no output)' : `Error${code ? ` ${code}` : ''}: ${text}`;
}

export function textArgument(args: Json, name: string): string | undefined {
  const value = isObject(args) ? own(args, name) : undefined;
  return typeof value === 'string' ? value : undefined;
}

function isUseful({ authority, workspace }: Scope, { needs }: ToolSignature): boolean | Promise<boolean> {
  if (needs === 'exec') return workspace.hasShell();
  const grants = [authority.opened.net, ...authority.permits.map(({ net }) => net)];
  return needs !== 'net' || grants.every((grant) => grant === true || grant.length > 0);
}

export function signaturesOf({ program }: Scope, names: string[]): ToolSignature[] {
  return names.flatMap((name) => own(program.tools, name) ?? []);
}

export function engineTool(scope: Scope, signature: ToolSignature, readOnly: boolean): AgentTool {
  const { name, description, input, needs } = signature;
  return {
    name,
    description,
    input,
    lane: needs === 'read' || needs === 'net' ? 'read' : undefined,
    useful: () => isUseful(scope, signature),
    call: (key, args) => scope.tool(key, name, args, { readOnly }),
  };
}

export function workflowTools(scope: Scope, step: AgentStep): AgentTool[] {
  return Object.entries(step.workflows).map(([name, target]) => {
    const workflow = workflowOf(scope.program, target);
    return {
      name,
      description: workflow.description || `Runs the workflow ${workflow.name}.`,
      input: workflow.contract.inputs,
      lane: 'workflow',
      call: (key, args) => scope.workflow(key, name, args),
    };
  });
}

export function skillTool(scope: Scope, skills: Skill[]): AgentTool {
  const tool = 'invoke_skill';
  const names = skills.map(({ name }) => name);
  return {
    name: tool,
    description: 'Loads the full text of one of the available skills.',
    input: { type: 'object', properties: { name: { type: 'string', enum: names } }, required: ['name'] },
    call(key, args) {
      const skill = skills.find(({ name }) => name === textArgument(args, 'name'));
      if (skill) return record(scope, key, { tool, args, ok: true, output: skill.body });
      const message = `This step has no such skill to load. It has: ${names.join(', ')}.`;
      return record(scope, key, refusal(tool, args, 'SEC-004', message));
    },
  };
}
