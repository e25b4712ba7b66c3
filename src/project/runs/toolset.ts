import type { Tool, Workspace } from '../../engine/ports.ts';
import type { RunStart } from '../../journal/events.ts';
import type { Program } from '../../program/program.ts';
import type { Context } from '../context.ts';
import { functionTool } from './function-tools.ts';

/** The tools of one process's time with a run. Only those that it may call are loaded. */
export interface Toolset {
  tools: Map<string, Tool>;
  /** Adds the tools of the run's program, or of a generated workflow. */
  add(program: Program): Promise<void>;
  close(): Promise<void>;
}

export function openToolset({ tools: functions, home, env }: Context, workspace: Workspace, start: RunStart): Toolset {
  const tools = new Map(Object.entries(functions).map(([name, tool]) => [name, functionTool(name, tool)]));
  const include = (more: Tool[]): void => {
    for (const tool of more) tools.set(tool.signature.name, tool);
  };
  const clients: { close(): Promise<void> }[] = [];
  return {
    tools,
    async add({ tools: used, settings }): Promise<void> {
      const wanted = Object.values(used).filter(({ name }) => !tools.has(name));
      if (wanted.some(({ needs }) => needs !== 'tools'))
        include((await import('../../tools/builtin.ts')).builtinTools());
      if (wanted.some(({ forSteps }) => forSteps)) {
        include([(await import('../../tools/github/open-pr.ts')).pullRequestTool(start, { home, env, settings })]);
      }
      const signatures = wanted.filter(({ name }) => name.startsWith('mcp:'));
      if (signatures.length === 0) return;
      const client = (await import('../../tools/mcp/client.ts')).mcpTools(signatures, { settings, env, workspace });
      clients.push(client);
      include(client.tools);
    },
    async close(): Promise<void> {
      await Promise.all(clients.map((client) => client.close()));
    },
  };
}
