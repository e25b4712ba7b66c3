import type { SourceFile } from '../check/sources.ts';
import type { StepSyntax } from '../language/syntax.ts';
import { parseWorkflow } from '../language/workflow.ts';
import type { Settings } from '../program/settings.ts';

function secretsOf(step: StepSyntax): string[] {
  if (step.kind === 'parallel') return step.branches.flatMap(secretsOf);
  if (step.kind === 'for_each') return secretsOf(step.body);
  return step.kind === 'script' ? step.secrets : [];
}

/** A variable that one workflow calls a secret is withheld from the commands of all the others. */
export function secretNamesIn(files: SourceFile[], settings: Settings): string[] {
  const servers = [...Object.values(settings.mcp_servers), ...Object.values(settings.acp_agents)];
  const steps = files
    .filter(({ text }) => text.includes('secrets'))
    .flatMap((file) => parseWorkflow(file, settings.limits).syntax?.steps ?? []);
  return [...new Set([...servers.flatMap(({ secrets }) => secrets), ...steps.flatMap(secretsOf)])].sort();
}
