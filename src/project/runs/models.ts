import { modelChoice } from '../../agents/choice.ts';
import { hasPrice, modelProblem, NO_MODEL_HELP } from '../../agents/providers/available.ts';
import type { RunStart } from '../../journal/events.ts';
import { HeddleError } from '../../program/errors.ts';
import { type AgentStep, allSteps, type Program, type Role, type Step, workflowOf } from '../../program/program.ts';

export type Chosen = Pick<RunStart, 'model' | 'foundModel' | 'budget'>;

const TIERS = ['low', 'medium', 'high'] as const;

/** Each agent step, and whether a `usd` budget that a person wrote stands above it. */
function agentSteps(program: Program, cappedAtTop: boolean): Map<AgentStep, boolean> {
  const found = new Map<AgentStep, boolean>();
  const entered = new Set<string>();
  const enter = (key: string, above: boolean): void => {
    const { steps, budget } = workflowOf(program, key);
    const capped = above || budget?.usd !== undefined;
    if (entered.has(`${capped} ${key}`)) return;
    entered.add(`${capped} ${key}`);
    for (const step of steps) visit(step, capped);
  };
  const visit = (outer: Step, above: boolean): void => {
    for (const step of allSteps([outer])) {
      const capped = above || outer.budget?.usd !== undefined || step.budget?.usd !== undefined;
      if (step.kind === 'call' && 'workflow' in step.target) enter(step.target.workflow, capped);
      if (step.kind !== 'agent') continue;
      found.set(step, capped || (found.get(step) ?? false));
      for (const key of Object.values(step.workflows)) enter(key, capped);
    }
  };
  enter(program.root, cappedAtTop);
  return found;
}

/** A step's list of models at each tier. */
export function modelListsOf(program: Program, start: Chosen, step: AgentStep): string[][] {
  const role = program.roles[step.role] as Role;
  return TIERS.map((tier) => modelChoice({ start, program }, role, tier, step.model).model ?? []);
}

/** Each list of models that a step may be given, once. It is empty for a step that has no model. */
export function modelLists(program: Program, start: Chosen): { models: string[]; capped: boolean }[] {
  const lists = new Map<string, { models: string[]; capped: boolean }>();
  const cappedAtTop = (start.budget.usd ?? program.settings.budget.usd) !== undefined;
  for (const [step, capped] of agentSteps(program, cappedAtTop)) {
    for (const models of modelListsOf(program, start, step))
      lists.set(`${capped} ${models.join(' ')}`, { models, capped });
  }
  return [...lists.values()];
}

/** Refuses a run with an agent that no model can serve, or whose cost cannot be held to its budget. */
export async function requireModels(program: Program, start: Chosen, env: NodeJS.ProcessEnv): Promise<void> {
  const { settings } = program;
  for (const { models, capped } of modelLists(program, start)) {
    const problems = models.map((name) => modelProblem(name, settings, env));
    if (problems.every(Boolean)) throw new HeddleError('RUN-006', problems.join('\n') || NO_MODEL_HELP);
    for (const name of capped ? models : []) {
      if (await hasPrice(name, settings)) continue;
      throw new HeddleError(
        'SEC-006',
        `The price of ${name} is not known, so a budget in USD cannot be kept. ` +
          'Add the model to "prices" in .heddle/config.yaml, or set the budget in tokens.',
      );
    }
  }
}
