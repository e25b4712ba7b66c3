import type { Service } from '../../engine/ports.ts';
import { type Authority, narrow, USER_AUTHORITY } from '../../program/authority.ts';
import { HeddleError } from '../../program/errors.ts';
import { type AgentStep, type Program, type Step, stepsOf, workflowOf } from '../../program/program.ts';
import { authorityToVerify } from '../../program/writing.ts';
import { isOwnSource } from '../installation.ts';
import { requireSecrets } from '../secrets.ts';
import type { Env } from '../site.ts';
import { needsSandbox, rulesOf } from './rules.ts';
import { installedSandbox, requireEnforceable, sandboxState, withAdvice } from './sandbox.ts';

const OWN_SOURCE =
  "This workspace is Heddle's own, so what an agent writes here may run with your rights at the next heddle command. " +
  '--worktree keeps the two apart.';

/** A place where commands may start. */
interface Use {
  step: string;
  authority: Authority;
  /** An agent's `shell`, which is only left out where there is no sandbox. */
  shell?: boolean;
  readOnly?: boolean;
  agent?: Service['agent'];
}

/** The coding agents that a step may start. */
export type AgentServices = (step: AgentStep, authority: Authority) => Service[];

function naming<T>(step: string, check: () => T): T {
  try {
    return check();
  } catch (error) {
    throw error instanceof HeddleError ? new HeddleError(error.code, `Step ${step}: ${error.message}`) : error;
  }
}

function startsCommands(step: Step, program: Program): boolean {
  if (step.kind === 'script' || step.inputs.some(({ source }) => source.kind === 'exec')) return true;
  if (step.kind === 'tool') return program.tools[step.tool]?.needs === 'exec';
  return step.kind === 'agent' && step.preHooks.length + step.postHooks.length > 0;
}

/** A workflow is visited once for each different authority, however many call paths lead to it. */
function usesOf(program: Program, agents?: AgentServices): Use[] {
  const uses: Use[] = [];
  const seen = new Set<string>();
  const enter = (key: string, above: Authority): void => {
    const workflow = workflowOf(program, key);
    const authority = narrow(above, workflow);
    const blocks = [...new Set(authority.permits.map((permits) => JSON.stringify(permits)))].sort();
    const identity = JSON.stringify([key, authority.origin, authority.opened.net, blocks]);
    if (seen.has(identity)) return;
    seen.add(identity);
    for (const step of workflow.steps) visit(step, authority);
  };
  const visit = (step: Step, above: Authority): void => {
    const authority = narrow(above, { permits: step.permits });
    if (startsCommands(step, program)) uses.push({ step: step.name, authority });
    if (step.kind === 'call' && 'workflow' in step.target) enter(step.target.workflow, authority);
    if (step.kind === 'for_each') visit(step.body, authority);
    if (step.kind === 'parallel') for (const branch of step.branches) visit(branch, authority);
    if (step.kind !== 'agent') return;
    for (const service of naming(step.name, () => agents?.(step, authority) ?? []))
      uses.push({ ...service, step: step.name });
    for (const key of Object.values(step.workflows)) enter(key, authority);
    if (step.tools.includes('shell') && authority.permits.every(({ exec }) => exec === true || exec.length > 0)) {
      uses.push({ step: step.name, authority: { ...authority, origin: 'model' }, shell: true, readOnly: !step.writes });
    }
  };
  enter(program.root, narrow(USER_AUTHORITY, program.settings));
  if (program.settings.merge && workflowOf(program).contract.errors.includes('RUN-009')) {
    uses.push({ step: 'merge.verify', authority: authorityToVerify(program.settings) });
  }
  return uses;
}

export function secretsNeeded(program: Program): string[] {
  const servers = Object.keys(program.tools).flatMap((name) => /^mcp:([^/]+)\//.exec(name)?.[1] ?? []);
  return [
    ...stepsOf(program).flatMap((step) => (step.kind === 'script' ? step.secrets : [])),
    ...servers.flatMap((name) => program.settings.mcp_servers[name]?.secrets ?? []),
  ];
}

/**
 * Refuses a run that lacks a secret (`RUN-003`) or that this machine cannot hold to its `permits` (`SEC-006`). Gives what
 * the run has to say about its sandbox.
 */
export async function preflight(
  program: Program,
  { root, env, agents }: { root?: string; env: Env; agents?: AgentServices },
): Promise<string[]> {
  requireSecrets(secretsNeeded(program), env);
  const { settings } = program;
  const agentWrites = workflowOf(program).contract.effects.agent_writes;
  const uses = usesOf(program, agents).map((use) => ({ ...use, rules: rulesOf(use, agentWrites) }));
  const relied = uses.some(({ rules }) => rules.confined || needsSandbox(rules));
  const sandbox = relied ? await sandboxState(settings, env) : installedSandbox(settings, env);
  if (sandbox.state === 'off') return [sandbox.detail];
  for (const use of uses.filter(({ shell }) => !shell || sandbox.state === 'on')) {
    naming(use.step, () => requireEnforceable(sandbox, use, use.rules, env));
  }
  const own = agentWrites && root !== undefined && isOwnSource(root) ? [OWN_SOURCE] : [];
  if (sandbox.state === 'on' || uses.length === 0) return own;
  const effects = [
    ...(uses.some(({ shell }) => shell) ? ['Agents have no shell in this run.'] : []),
    ...(uses.some(({ shell }) => !shell) ? ["The workflow's commands run unconfined, with your rights."] : []),
  ];
  return [...own, [...effects, withAdvice(sandbox)].join(' ')];
}
