import { unlessAborted } from '../../engine/abort.ts';
import type { Tool } from '../../engine/ports.ts';
import type { ToolSignature } from '../../program/contract.ts';
import { type Json, type JsonObject, mapStrings } from '../../schema/json.ts';
import type { FunctionTool } from '../api.ts';

export function signatureOf(name: string, tool: FunctionTool): ToolSignature {
  const { description = '', input = { type: 'object' }, output = {}, once } = tool;
  return { name, description, input, output, needs: 'tools', once };
}

/** A value as the journal will give it back, so that a live run and a resumed one see the same. */
export function asJson(value: unknown): Json {
  return typeof value === 'string' ? value : (JSON.parse(JSON.stringify(value) ?? 'null') as Json);
}

export function functionTool(name: string, tool: FunctionTool): Tool {
  return {
    signature: signatureOf(name, tool),
    async run(args, { signal, key, workspace }): Promise<Json> {
      // It gets a copy, since the arguments may be the values of other steps.
      const result = tool.run(asJson(args) as JsonObject, { signal, key, workspace: workspace.root });
      return mapStrings(asJson(await unlessAborted(Promise.resolve(result), signal)), (text) => workspace.mask(text));
    },
  };
}
