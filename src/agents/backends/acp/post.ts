import { own } from '../../../schema/json.ts';
import type { ToolDefinition } from '../../model.ts';
import type { Line } from '../attempt.ts';
import type { Meter } from './meter.ts';
import type { CodingAgent } from './presets.ts';
import { isBuiltIn, serviceOf } from './service.ts';
import type { Post } from './worker.ts';

export interface Hire extends Pick<Post, 'patience'> {
  model: string;
  agent: CodingAgent;
  env: NodeJS.ProcessEnv;
}

function servedTools({ briefing, tools }: Line): ToolDefinition[] {
  return tools.filter(({ name }) => !isBuiltIn(own(briefing.scope.program.tools, name)?.needs));
}

/** What an agent needs to know that a model in Heddle's own loop does not. */
export function instructionsFor(line: Line): string {
  const names = servedTools(line).map(({ name }) => `\`${name}\``);
  return [
    ...(names.length > 0 ? [`The MCP server "heddle" has these tools for you: ${names.join(', ')}.`] : []),
    'For files and commands, use your own tools. You run in a sandbox, and nobody is there to grant more.',
    ...(line.briefing.writes ? [] : ['The workspace is read-only for this step.']),
  ].join(' ');
}

/** How the agent is set to work on one step. */
export function postOf(hire: Hire, line: Line, meter: Meter, earlier: string | undefined): Post {
  const { model, agent, env, patience } = hire;
  const { scope, writes = false } = line.briefing;
  const needs = new Set(line.tools.flatMap(({ name }) => own(scope.program.tools, name)?.needs ?? []));
  const login = agent.secrets.some((name) => env[name]) ? agent.keyLogin : undefined;
  return {
    scope,
    service: serviceOf(model, agent, { authority: scope.authority, needs, writes }, env),
    tools: servedTools(line),
    opening: { meta: agent.meta?.(needs.has('exec')), mode: agent.mode, login, earlier },
    watched: line.watched,
    meter,
    reportsCost: agent.reportsCost ?? false,
    patience,
  };
}
