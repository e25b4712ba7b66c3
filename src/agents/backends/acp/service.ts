import { join } from 'node:path';
import type { Service } from '../../../engine/ports.ts';
import { type Authority, narrow } from '../../../program/authority.ts';
import type { ToolSignature } from '../../../program/contract.ts';
import { HeddleError } from '../../../program/errors.ts';
import { PACKAGE } from '../../../workspace/installation.ts';
import type { CodingAgent } from './presets.ts';

/** What a step may do, as far as a sandbox can hold a whole agent to it. */
export interface Reach {
  authority: Authority;
  /** What the step's tools need. */
  needs: Set<ToolSignature['needs']>;
  writes: boolean;
}

/** An agent brings its own tools for these. */
export function isBuiltIn(needs: ToolSignature['needs'] | undefined): boolean {
  return needs === 'read' || needs === 'write' || needs === 'exec';
}

/** `tools` cannot pick among the agent's own, so it decides what the sandbox lets all of them do. */
export function serviceOf(
  model: string,
  agent: CodingAgent,
  { authority, needs, writes }: Reach,
  env: NodeJS.ProcessEnv,
): Service & Required<Pick<Service, 'agent'>> {
  if (authority.permits.some(({ exec }) => exec !== true)) {
    const fix = 'Write "exec: true" there, which leaves the other keys in force, or use a model of an API.';
    throw new HeddleError('SEC-006', `${model} starts programs by itself, so "permits.exec" cannot hold it. ${fix}`);
  }
  const files = [...needs].some(isBuiltIn) || [];
  const net = needs.has('exec') || [];
  const isWhole = files === true && net === true;
  const permits = { read: files, write: files, net, exec: true, tools: true, secrets: true } as const;
  const { urlVariable, folder, sessions, policy } = agent;
  const policyFiles = policy ? [join(PACKAGE, policy.file)] : [];
  const preferences = [...(agent.preferences ?? []), ...policyFiles];
  const url = (urlVariable && (agent.env[urlVariable] ?? env[urlVariable])) ?? '';
  return {
    argv: [agent.command, ...agent.args, ...(policy ? [policy.flag, ...policyFiles] : [])],
    env: { ...agent.envFor?.(url || undefined), ...agent.env },
    secrets: [...agent.secrets, ...(urlVariable ? [urlVariable] : [])],
    authority: isWhole ? authority : narrow(authority, { permits, origin: 'model' }),
    readOnly: !writes,
    agent: {
      hosts: [...agent.hosts, ...(URL.canParse(url) ? [new URL(url).hostname] : [])],
      // Without mounts, its folder cannot be given in parts.
      ...(process.platform === 'linux' || !folder
        ? { login: agent.login, preferences, sessions }
        : { login: [folder, ...agent.login] }),
    },
  };
}
