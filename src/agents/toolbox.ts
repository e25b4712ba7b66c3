import type { Scope } from '../engine/ports.ts';
import type { ToolCall } from '../journal/events.ts';
import { sha256 } from '../program/digest.ts';
import { clip } from '../program/template.ts';
import type { Json } from '../schema/json.ts';
import type { ToolDefinition } from './model.ts';
import type { Tally } from './tally.ts';
import { type AgentTool, record, refusal } from './tools.ts';

interface Request {
  /** The tool's own name, or its name on the wire. */
  tool: string;
  args: Json;
  /** The arguments as written, where they were not JSON. */
  unparsed?: string;
}

const LONGEST_NAME = 64;

/** Providers take only letters, digits, `_` and `-`. A digest tells apart names that would come out alike. */
function byWireName(tools: AgentTool[]): Map<string, AgentTool> {
  const exact = new Set(tools.map(({ name }) => name));
  const table = new Map<string, AgentTool>();
  for (const tool of tools) {
    const safe = tool.name.replace(/[^\w-]/g, '__').replace(/^[\d-]/, '_$&');
    const taken = table.has(safe) || (safe !== tool.name && exact.has(safe));
    const unique = taken || safe.length > LONGEST_NAME ? `${safe.slice(0, 55)}_${sha256(tool.name).slice(0, 8)}` : safe;
    table.set(unique, tool);
  }
  return table;
}

/** Unlike `Promise.all`, this leaves nothing running behind an error. */
async function settle<T>(promises: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(promises);
  return Promise.all(promises);
}

/** All that one agent may call. Nothing is built until it is needed, since most scripted turns call nothing. */
export class Toolbox {
  private readonly scope: Scope;
  private readonly tally: Tally;
  private readonly build: () => { tools: AgentTool[]; finalize?: ToolDefinition };
  private built: { table: Map<string, AgentTool>; finalize?: ToolDefinition } | undefined;

  constructor(scope: Scope, tally: Tally, build: Toolbox['build']) {
    this.scope = scope;
    this.tally = tally;
    this.build = build;
  }

  /** What a model is offered. A call of `finalize` is the back end's to notice, and is not for `run`. */
  async definitions(): Promise<ToolDefinition[]> {
    const { table, finalize } = this.contents();
    const offered: ToolDefinition[] = [];
    for (const [name, tool] of table) {
      if (await (tool.useful?.() ?? true)) offered.push({ name, description: tool.description, input: tool.input });
    }
    return finalize ? [...offered, finalize] : offered;
  }

  /** Makes the calls of one reply, and gives their outcomes in the same order. */
  async run(requests: Request[]): Promise<ToolCall[]> {
    const outcomes: ToolCall[] = [];
    const flying: Promise<ToolCall>[] = [];
    let lane: AgentTool['lane'];
    for (const request of requests) {
      const tool = this.find(request.tool);
      const joins = tool?.lane !== undefined && tool.lane === lane && !this.tally.atLimit('tool calls');
      if (!joins) outcomes.push(...(await settle(flying.splice(0))));
      lane = tool?.lane;
      await this.tally.count('tool calls');
      const call = this.call(tool, request);
      // It may fail while the next is being started; `settle` reports that.
      call.catch(() => {});
      flying.push(call);
    }
    return [...outcomes, ...(await settle(flying))];
  }

  private contents(): NonNullable<Toolbox['built']> {
    if (!this.built) {
      const { tools, finalize } = this.build();
      this.built = { table: byWireName(tools), finalize };
    }
    return this.built;
  }

  private find(name: string): AgentTool | undefined {
    const { table } = this.contents();
    return table.get(name) ?? [...table.values()].find((tool) => tool.name === name);
  }

  private call(tool: AgentTool | undefined, { tool: name, args, unparsed }: Request): Promise<ToolCall> {
    const key = this.tally.key('tool');
    if (!tool) {
      const names = [...this.contents().table.keys()].join(', ') || 'none';
      const message = `${clip(name, 200)} is not in this agent's \`tools\` or \`workflows\`. It has: ${names}.`;
      return record(this.scope, key, refusal(name, args, 'SEC-004', message));
    }
    if (unparsed === undefined) return tool.call(key, args);
    const message = 'The arguments were not valid JSON, so the call was not made.';
    return record(this.scope, key, refusal(tool.name, unparsed, 'RUN-002', message));
  }
}
