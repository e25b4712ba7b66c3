import type { Tool, Workspace } from '../engine/ports.ts';
import type { Program } from '../program/program.ts';
import { own } from '../schema/json.ts';
import { BUILTIN_SIGNATURES } from '../tools/signatures.ts';
import type { Context } from './context.ts';
import { functionTool } from './function-tools.ts';

/** The tools of one process's time with a run. Code is loaded, and a server started, only for a tool that is called. */
export interface Toolset {
  tools: Map<string, Tool>;
  /** Adds the MCP tools of the run's program, or of a generated workflow. */
  add(program: Program): Promise<void>;
  close(): Promise<void>;
}

function builtinTool(signature: Tool['signature']): Tool {
  const tool: Tool = {
    signature,
    async run(args, context) {
      const { builtinTools } = await import('../tools/builtin.ts');
      const loaded = builtinTools().find((each) => each.signature.name === signature.name) as Tool;
      return Object.assign(tool, loaded).run(args, context);
    },
  };
  return tool;
}

export function openToolset({ tools: functions, env }: Context, workspace: Workspace): Toolset {
  const all = [
    ...Object.entries(functions).map(([name, tool]) => functionTool(name, tool)),
    ...BUILTIN_SIGNATURES.map(builtinTool),
  ];
  const tools = new Map(all.map((tool) => [tool.signature.name, tool]));
  const clients: { close(): Promise<void> }[] = [];
  return {
    tools,
    async add({ tools: used, settings }): Promise<void> {
      const wanted = Object.values(used).filter(({ name }) => !tools.has(name) && !own(functions, name));
      const signatures = wanted.filter(({ name }) => name.startsWith('mcp:'));
      if (signatures.length === 0) return;
      const client = (await import('../tools/mcp/client.ts')).mcpTools(signatures, { settings, env, workspace });
      clients.push(client);
      for (const tool of client.tools) tools.set(tool.signature.name, tool);
    },
    async close(): Promise<void> {
      await Promise.all(clients.map((client) => client.close()));
    },
  };
}
