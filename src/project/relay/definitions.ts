import { providerKeyNames } from '../../agents/providers/available.ts';
import type { SourceFile } from '../../check/sources.ts';
import type { WorkflowSyntax } from '../../language/syntax.ts';
import { parseWorkflow } from '../../language/workflow.ts';
import type { Limits } from '../../program/settings.ts';
import type { ProjectOptions } from '../api.ts';
import { catalogOf, openContext } from '../context.ts';

export interface Trigger {
  workflow: string;
  builtin: boolean;
  agents: string[];
  schedule?: string;
}

const TRIGGER_LINES = /^trigger:.*(?:[\r\n]+[ \t#].*)*/m;

/** A file that is no YAML keeps its trigger, so that its fault is told, and no other workflow starts in its place. */
function triggerOf(file: SourceFile, limits: Limits): WorkflowSyntax['trigger'] {
  const read = (text: string): WorkflowSyntax | undefined => parseWorkflow({ ...file, text }, limits).syntax;
  return (read(file.text) ?? read(TRIGGER_LINES.exec(file.text)?.[0] ?? ''))?.trigger;
}

/** In the order in which they win: the project's before the built-ins, and among each `default` first. */
export function triggersIn(options: ProjectOptions): Trigger[] {
  const catalog = catalogOf(openContext(options, {}));
  const files = catalog.workflowNames().flatMap((workflow) => {
    const found = catalog.workflow(workflow);
    // A name that two files share is refused when it is started.
    const all = 'missing' in found ? catalog.projectFiles().filter(({ name }) => name === workflow) : [found];
    return all.map((file) => ({ workflow, file }));
  });
  const triggers = files.flatMap(({ workflow, file }): Trigger[] => {
    if (!/\.ya?ml$/.test(file.file) || workflow.includes('@')) return [];
    const { agents = [], schedule } = triggerOf(file, catalog.settings.limits) ?? {};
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
