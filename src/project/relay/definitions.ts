import { providerKeyNames } from '../../agents/providers/available.ts';
import { parseWorkflow } from '../../language/workflow.ts';
import type { ProjectOptions } from '../api.ts';
import { catalogOf, openContext } from '../context.ts';

export interface Trigger {
  workflow: string;
  builtin: boolean;
  agents: string[];
  schedule?: string;
}

/** In the order in which they win: the project's before the built-ins, and among each `default` first. */
export function triggersIn(options: ProjectOptions): Trigger[] {
  const catalog = catalogOf(openContext(options, {}));
  const triggers = catalog.workflowNames().flatMap((workflow): Trigger[] => {
    const file = catalog.workflow(workflow);
    if ('missing' in file || !/\.ya?ml$/.test(file.file) || workflow.includes('@')) return [];
    const { agents = [], schedule } = parseWorkflow(file, catalog.settings.limits).syntax?.trigger ?? {};
    const cron = schedule?.replace(/ +/g, ' ');
    return [{ workflow, builtin: catalog.isBuiltin(file), agents: agents.map(({ value }) => value), schedule: cron }];
  });
  const rank = ({ builtin, workflow }: Trigger): number => 2 * Number(builtin) + Number(workflow !== 'default');
  return triggers.sort((a, b) => rank(a) - rank(b));
}

/** The variables that a machine needs to run the project's workflows: those that steps name, and the models' keys. */
export function variablesIn(options: ProjectOptions): { named: string[]; keys: string[] } {
  const catalog = catalogOf(openContext(options, {}));
  return { named: catalog.secretNames(), keys: providerKeyNames(catalog.settings) };
}
