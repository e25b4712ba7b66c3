import type { ToolCall } from '../journal/events.ts';
import { HeddleError, messageOf } from '../program/errors.ts';
import { mayUseTool } from '../program/grants.ts';
import { requireValid } from '../program/valid.ts';
import type { Json, JsonObject } from '../schema/json.ts';
import { reasonOf } from './abort.ts';
import { effect, idempotencyKey, recall } from './effects.ts';
import type { Tool, ToolContext } from './ports.ts';
import type { Visit } from './run.ts';
import { Lost, seated } from './seat.ts';

/** A failure of the call is in its result. A halt, or the end of the step's time, goes on up. */
export async function asToolCall(visit: Visit, tool: string, args: Json, body: () => Promise<Json>): Promise<ToolCall> {
  try {
    return { tool, args, ok: true, output: await body() };
  } catch (error) {
    if (visit.signal.aborted) throw reasonOf(visit.signal, error);
    if (error instanceof Lost) throw error;
    const { code, message, details } =
      error instanceof HeddleError
        ? error.failure
        : new HeddleError('RUN-001', `${tool} failed: ${messageOf(error)}`).failure;
    return { tool, args, ok: false, code, output: visit.workspace.mask(message), details };
  }
}

function toolNamed(visit: Visit, name: string): Tool {
  const tool = visit.run.host.tools.get(name);
  if (!tool) throw new HeddleError('RUN-011', `This process has no tool ${name}.`);
  const refusal = tool.signature.needs === 'tools' ? mayUseTool(visit.authority, name) : undefined;
  if (refusal) throw new HeddleError('SEC-004', refusal);
  return visit.run.host.standIns?.tool(tool, visit.step.kind === 'tool' ? visit.node.address : undefined) ?? tool;
}

function contextOf(visit: Visit, key: string, readOnly: boolean): ToolContext {
  const { run, authority, signal } = visit;
  return {
    workspace: seated(visit),
    authority,
    readOnly,
    signal,
    key: idempotencyKey(visit, key),
    async remember<T extends Json>(name: string, compute: () => T | Promise<T>): Promise<T> {
      const value = await recall(visit, `${key}:${name}`, 'fact', compute);
      await run.recorder.sync();
      return value;
    },
  };
}

/** Every call of a tool, by a step or by an agent, is validated, authorised and recorded here. */
export function callTool(visit: Visit, key: string, name: string, args: Json, readOnly: boolean): Promise<ToolCall> {
  const signature = visit.frame.program.tools[name];
  const subject = Object.values(args ?? {})[0];
  const label = typeof subject === 'string' ? `${name} ${subject.slice(0, 120)}` : name;
  return effect(visit, { key, kind: 'tool', label, once: signature?.once }, () =>
    asToolCall(visit, name, args, async () => {
      const tool = toolNamed(visit, name);
      requireValid(tool.signature.input, args, `Invalid arguments for ${name}`);
      const context = contextOf(visit, key, readOnly);
      const output = await tool.run(args as JsonObject, context);
      requireValid(tool.signature.output, output, `Invalid result from ${name}`);
      return visit.step.kind === 'agent' && tool.present ? tool.present(output, args as JsonObject, context) : output;
    }),
  );
}
