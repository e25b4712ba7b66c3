import { type CallToolResult, ProtocolError, ProtocolErrorCode, Server } from '@modelcontextprotocol/server';
import { HeddleError } from '../program/errors.ts';
import type { Project } from '../project/api.ts';
import type { JsonObject } from '../schema/json.ts';
import { IDENTITY } from '../tools/mcp/identity.ts';
import { type Menu, type Offer, toolName } from './menu.ts';
import { refusalResult, statusResult, workflowResult } from './results.ts';
import { callRunTool, RUN_TOOLS } from './run-tools.ts';
import { failureOf, type Order, type Runner } from './runner.ts';

/** What every connection shares. */
export interface Service {
  project: Project;
  menu: Menu;
  runner: Runner;
  waitSeconds: number;
}

const INSTRUCTIONS =
  'Each wf_ tool runs a workflow of this project. A run that takes long, or waits for a person, gives its id and ' +
  'goes on: follow it with run_status. Only the user decides a gate or answers a question.';

function orderFor({ workflow, takesTask, takesImpl }: Offer, args: JsonObject): Omit<Order, 'waitSeconds'> {
  const inputs = { ...args };
  const take = (name: string, shape: RegExp, what: string): string | undefined => {
    const value = inputs[name] ?? undefined;
    delete inputs[name];
    if (value === undefined || (typeof value === 'string' && shape.test(value))) return value;
    const message = `has to be ${what}`;
    throw new HeddleError('RUN-002', `"${name}" ${message}.`, { details: [{ path: `/${name}`, message }] });
  };
  const task = takesTask ? take('task', /^/, 'text') : undefined;
  // With a slash or an extension, the target would be a path.
  const impl = takesImpl ? take('impl', /^(?!.*\.(ya?ml|js)$)[^/\\]+$/i, 'the name of an implementation') : undefined;
  return { workflow: impl ? `${workflow}@${impl}` : workflow, inputs, task };
}

/** A workflow that is not offered, since it fails its check, is refused with its diagnostics. */
async function unlisted(project: Project, name: string): Promise<never> {
  const entry = (await project.list()).find((each) => toolName(each.name) === name);
  if (entry) await project.explain(entry.name);
  throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool ${name}.`);
}

async function call(service: Service, name: string, args: JsonObject, signal: AbortSignal): Promise<CallToolResult> {
  const { project, menu, runner, waitSeconds } = service;
  try {
    const runTool = RUN_TOOLS.find((tool) => tool.name === name);
    if (runTool) return statusResult(await callRunTool(project, runTool, args, signal));
    const offer = (await menu.find(name)) ?? (await unlisted(project, name));
    return workflowResult(await runner.run({ ...orderFor(offer, args), waitSeconds }));
  } catch (error) {
    if (error instanceof ProtocolError) throw error;
    return refusalResult(failureOf(error));
  }
}

/** The SDK's low-level server, since the schemas are ready and the engine validates against them. */
export function createServer(service: Service): Server {
  const server = new Server(IDENTITY, { capabilities: { tools: { listChanged: true } }, instructions: INSTRUCTIONS });
  server.setRequestHandler('tools/list', async () => ({
    tools: [...Array.from((await service.menu.offers()).values(), ({ tool }) => tool), ...RUN_TOOLS],
  }));
  server.setRequestHandler('tools/call', ({ params }, { mcpReq }) =>
    call(service, params.name, (params.arguments ?? {}) as JsonObject, mcpReq.signal),
  );
  return server;
}
