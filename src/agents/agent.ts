import type { Agent, Scope, Turn, TurnReply } from '../engine/ports.ts';
import { WORKFLOW_TOOL } from '../program/program.ts';
import { type Json, own } from '../schema/json.ts';
import type { Backend } from './backend.ts';
import { isCodingAgent } from './backends/acp/installed.ts';
import { modelBackend, type OpenModel } from './backends/model.ts';
import { scriptedBackend } from './backends/scripted.ts';
import { modelChoice } from './choice.ts';
import { conclude } from './conclusion.ts';
import { CALL_AGENT, type Caller, consultTool } from './consult.ts';
import { freshContext, furtherContext, type Told, toldAfter } from './context.ts';
import { finalizeTool } from './finalize.ts';
import { Tally } from './tally.ts';
import { Toolbox } from './toolbox.ts';
import { type AgentTool, engineTool, signaturesOf, skillTool, workflowTools } from './tools.ts';
import { Background, workflowTool } from './workflow-tool.ts';

type Conversation = { backend: string; told: Told; transcript: Json };

function toolsOf(caller: Caller, background: Background | undefined): AgentTool[] {
  const { scope, turn } = caller;
  const { step, skills } = turn;
  return [
    ...signaturesOf(scope, step.tools).map((signature) => engineTool(scope, signature, !step.writes)),
    ...workflowTools(scope, step),
    ...(step.tools.includes(CALL_AGENT) ? [consultTool(caller)] : []),
    ...(background ? [workflowTool(scope, turn, background)] : []),
    // Discovering a skill is what grants the tool that loads it.
    ...(skills.discover.length > 0 ? [skillTool(scope, skills.discover)] : []),
  ];
}

async function takeTurn(scope: Scope, turn: Turn, backend: Backend): Promise<TurnReply> {
  const { step } = turn;
  const { address } = scope;
  const role = own(scope.program.roles, step.role);
  if (!role) throw new Error(`The program has no role ${step.role}`);
  const offered = turn.conversation as Conversation | undefined;
  const earlier = offered?.backend === backend.name ? offered : undefined;
  if (offered && !earlier)
    scope.warn(`Another back end had the conversation of ${step.continues}, so a new one began.`);

  const context = await scope.recall('context', 'context', () =>
    earlier ? furtherContext(earlier.told, role, turn) : freshContext(scope, role, turn),
  );
  const tally = new Tally(scope);
  const choice = modelChoice(scope, role, context.tier, step.model);
  const background = step.tools.includes(WORKFLOW_TOOL) ? new Background() : undefined;
  const tools = new Toolbox(scope, tally, () => ({
    tools: toolsOf({ scope, turn, tally, choice, backend }, background),
    finalize: finalizeTool(turn),
  }));
  const briefing = { scope, address, context, choice, tools, tally, writes: step.writes };
  const session = backend.open({ ...briefing, transcript: earlier?.transcript });
  const reply = await conclude(scope, turn, background?.around(session) ?? session).finally(() =>
    Promise.all([session.close?.(), background?.close()]),
  );
  if (!step.continued) return reply;
  const told = toldAfter(earlier?.told ?? {}, role, turn, { address, text: reply.report });
  const conversation: Conversation = { backend: backend.name, told, transcript: session.transcript() };
  return { ...reply, conversation };
}

export function createAgent({ env }: { env: NodeJS.ProcessEnv }): Agent {
  let providers: Promise<typeof import('./providers/models.ts')> | undefined;
  const open: OpenModel = async (name, settings) =>
    isCodingAgent(name)
      ? (await import('./backends/acp/agent.ts')).openAgent(name, settings, env)
      : (await (providers ??= import('./providers/models.ts'))).openModel(name, settings, env);
  const models = modelBackend(open);
  return (scope, turn) => takeTurn(scope, turn, scope.start.answers ? scriptedBackend(scope.start.answers) : models);
}
