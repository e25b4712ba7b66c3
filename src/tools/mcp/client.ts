import type { CallToolResult, Tool as McpTool } from '@modelcontextprotocol/client';
import type { Tool, Workspace } from '../../engine/ports.ts';
import type { ToolSignature } from '../../program/contract.ts';
import { HeddleError } from '../../program/errors.ts';
import { asText } from '../../program/template.ts';
import { type Json, mapStrings, type Schema } from '../../schema/json.ts';
import { pageOfOutput } from '../pages.ts';
import type { Connection, Surroundings } from './connection.ts';

async function connect(server: string, surroundings: Surroundings): Promise<Connection> {
  return (await import('./connection.ts')).openConnection(server, surroundings);
}

function schemaOf(declared: object | undefined): Schema {
  const { $schema: _dialect, ...schema } = (declared ?? {}) as Schema;
  return schema;
}

function signatureOf(server: string, tool: McpTool): ToolSignature {
  const { idempotentHint, readOnlyHint } = tool.annotations ?? {};
  return {
    name: `mcp:${server}/${tool.name}`,
    description: tool.description ?? tool.title ?? '',
    input: schemaOf(tool.inputSchema),
    output: schemaOf(tool.outputSchema),
    needs: 'tools',
    once: !(idempotentHint || readOnlyHint),
  };
}

function masked(value: Json, workspace: Workspace): Json {
  return mapStrings(value, (text) => workspace.mask(text));
}

function textOf({ content }: CallToolResult): string {
  const parts = content.map((part) => {
    if (part.type === 'text') return part.text;
    if (part.type === 'resource_link') return `[${part.name}: ${part.uri}]`;
    if (part.type !== 'resource') return `[${part.mimeType}, left out]`;
    return 'text' in part.resource ? part.resource.text : `[${part.resource.uri}, left out]`;
  });
  return parts.join('\n');
}

/** Starts a configured server, and gives its tools by name, for the lockfile. */
export async function discoverTools(server: string, surroundings: Surroundings): Promise<ToolSignature[]> {
  const connection = await connect(server, surroundings);
  try {
    const signatures = (await connection.list()).map((tool) => signatureOf(server, tool));
    const kept = masked(signatures as unknown as Json, surroundings.workspace) as unknown as ToolSignature[];
    return kept.sort((a, b) => (a.name < b.name ? -1 : 1));
  } finally {
    await connection.close();
  }
}

/** The tools with these pinned signatures. A server starts at its first call, and again after it has failed. */
export function mcpTools(
  signatures: ToolSignature[],
  surroundings: Surroundings,
): { tools: Tool[]; close: () => Promise<void> } {
  const { workspace } = surroundings;
  const current = new Map<string, Promise<Connection>>();
  const opened: Promise<Connection>[] = [];

  async function connectionTo(server: string): Promise<Connection> {
    const known = current.get(server);
    const connection = await known?.catch(() => undefined);
    if (connection?.isUsable()) return connection;
    if (current.get(server) === known) {
      const opening = connect(server, surroundings);
      current.set(server, opening);
      opened.push(opening);
    }
    return current.get(server) as Promise<Connection>;
  }

  const tools = signatures.map((signature): Tool => {
    const [, server = '', name = ''] = /^mcp:([^/]*)\/(.*)$/s.exec(signature.name) ?? [];
    const inputSchema = signature.input as McpTool['inputSchema'];
    return {
      signature,
      async run(args, { signal }) {
        const result = await (await connectionTo(server)).call({ name, inputSchema }, args, signal);
        const structured = result.structuredContent as Json | undefined;
        if (!result.isError) return masked(structured ?? textOf(result), workspace);
        const reason = workspace.mask(textOf(result) || asText(structured ?? 'It gave no reason.'));
        throw new HeddleError('RUN-001', `${signature.name} failed: ${pageOfOutput(reason, workspace)}`);
      },
      present: (output) => pageOfOutput(asText(output), workspace) || '[The result is empty.]',
    };
  });
  return {
    tools,
    async close(): Promise<void> {
      await Promise.allSettled(opened.map(async (connection) => (await connection).close()));
    },
  };
}
