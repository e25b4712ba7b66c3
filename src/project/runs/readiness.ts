import type { RunStart } from '../../journal/events.ts';
import type { Budget } from '../../program/budget.ts';
import { HeddleError } from '../../program/errors.ts';
import { type Program, workflowOf } from '../../program/program.ts';
import { own } from '../../schema/json.ts';
import { OPEN_PULL_REQUEST } from '../../tools/signatures.ts';
import { type AgentServices, preflight } from '../../workspace/sandbox/preflight.ts';
import { requireSecrets } from '../../workspace/secrets.ts';
import type { Context } from '../context.ts';

const BUDGET_KEYS = ['usd', 'tokens', 'minutes', 'agent_turns'];

/** The keys that are set, each of which has to be an amount. */
export function admitBudget(budget: Budget = {}): Budget {
  if (typeof budget !== 'object' || budget === null) {
    throw new HeddleError('RUN-011', `A budget is an object, such as {usd: 5}, and not ${JSON.stringify(budget)}.`);
  }
  const entries = Object.entries(budget).filter(([, amount]) => amount !== undefined);
  const bad = entries.find(([key, amount]) => !BUDGET_KEYS.includes(key) || !Number.isFinite(amount) || amount < 0);
  if (!bad) return Object.fromEntries(entries);
  const rule = `A budget has ${BUDGET_KEYS.join(', ')}, each a number of 0 or more.`;
  throw new HeddleError('RUN-011', `"${bad[0]}: ${bad[1]}" is no budget. ${rule}`);
}

function requireFunctionTools(program: Program, { tools }: Context): void {
  const missing = Object.values(program.tools).find(
    ({ name, needs, forSteps }) => needs === 'tools' && !forSteps && !name.startsWith('mcp:') && !own(tools, name),
  );
  if (!missing) return;
  const fix = 'Go on with it from the program that gives that tool to openProject.';
  throw new HeddleError('RUN-011', `This run uses the function tool ${missing.name}. ${fix}`);
}

/** Refuses what this process could not drive, before anything changes. Gives what a person should know of the rest. */
export async function requireReady(
  context: Context,
  program: Program,
  start: Pick<RunStart, 'model' | 'foundModel' | 'budget' | 'answers'>,
): Promise<string[]> {
  const { root, env } = context;
  // A test needs no model and no secret, and answers for what cannot run.
  if (context.standIns) return [];
  // The keys, secrets and sandbox that count are a worker's, and that asks the same before it takes the run up.
  if (await context.cluster()) return [];
  requireFunctionTools(program, context);
  if (own(program.tools, OPEN_PULL_REQUEST.name) && !env.GH_TOKEN) requireSecrets(['GITHUB_TOKEN'], env);
  let agents: AgentServices | undefined;
  if (!start.answers && !context.agent && workflowOf(program).contract.effects.agents) {
    await (await import('./models.ts')).requireModels(program, start, env);
    agents = (await import('./backends.ts')).agentServices(program, start, env);
  }
  return preflight(program, { root, env, agents });
}
