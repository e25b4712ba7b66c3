import type { Settings } from '../../../program/settings.ts';
import { own } from '../../../schema/json.ts';
import { findProgram } from '../../../workspace/programs.ts';
import { type CodingAgent, PRESETS } from './presets.ts';

const PREFIX = 'acp/';

export function isCodingAgent(model: string): boolean {
  return model.startsWith(PREFIX);
}

/** An entry with a preset's name gives it another command, and adds to the rest. */
export function codingAgentOf(model: string, { acp_agents }: Settings): CodingAgent | undefined {
  const name = model.slice(PREFIX.length);
  const [preset, declared] = [own(PRESETS, name), own(acp_agents, name)];
  if (!preset || !declared) return preset ?? declared;
  return {
    ...preset,
    command: declared.command,
    args: declared.command === preset.command ? [...new Set([...preset.args, ...declared.args])] : declared.args,
    env: { ...preset.env, ...declared.env },
    secrets: [...preset.secrets, ...declared.secrets],
    hosts: [...preset.hosts, ...declared.hosts],
    login: [...preset.login, ...declared.login],
  };
}

function isOnPath(command: string, env: NodeJS.ProcessEnv): boolean {
  return findProgram(command, env, process.cwd()) !== undefined;
}

function knownAgents(settings: Settings): string[] {
  return [...new Set([...Object.keys(settings.acp_agents), ...Object.keys(PRESETS)])].map((name) => PREFIX + name);
}

/** Why an agent cannot start, with the fix. A command that is a path is looked for later, in the run's workspace. */
export function agentProblem(model: string, settings: Settings, env: NodeJS.ProcessEnv): string | undefined {
  const agent = codingAgentOf(model, settings);
  if (!agent) {
    const known = knownAgents(settings).join(', ');
    return `${model} is an unknown agent. Use one of ${known}, or declare it under "acp_agents" in .heddle/config.yaml.`;
  }
  if (agent.command.includes('/') || isOnPath(agent.command, { ...env, ...agent.env })) return undefined;
  const fix = agent.package ? `Run "npm install -g ${agent.package}".` : 'Install it, or correct its "command".';
  return `${model} needs the program ${agent.command}, which is not on the PATH. ${fix}`;
}

export function installedAgents(settings: Settings, env: NodeJS.ProcessEnv): string[] {
  return knownAgents(settings).filter((model) => agentProblem(model, settings, env) === undefined);
}

/** For each agent that is installed without the adapter that makes it speak ACP, how to get that. */
export function missingAdapters(settings: Settings, env: NodeJS.ProcessEnv): string[] {
  return Object.entries(PRESETS).flatMap(([name, { product }]) => {
    const problem = product && isOnPath(product, env) && agentProblem(PREFIX + name, settings, env);
    return problem ? [`${product} is installed, but ${problem}`] : [];
  });
}
