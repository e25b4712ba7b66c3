import { isScript, type SourceFile, type Sources, type WorkflowTarget } from '../check/sources.ts';
import type { StepSyntax } from '../language/syntax.ts';
import { parseWorkflow } from '../language/workflow.ts';
import type { Settings } from '../program/settings.ts';

/** A file without this names no secret and calls no file by its path, so it is not parsed. */
const MAY_LEAD_TO_SECRETS = /secrets|\.ya?ml|workflow.{0,200}\//;
const WRITTEN_LIST = /\bsecrets["']?\s*:(\s*\[[^\]]*|(?:\s*(?:-\s+\S+|#.*))+)/g;

function withInner(step: StepSyntax): StepSyntax[] {
  if (step.kind === 'parallel') return step.branches.flatMap(withInner);
  return step.kind === 'for_each' ? withInner(step.body) : [step];
}

function targetsOf(step: StepSyntax): WorkflowTarget[] {
  const called = step.kind === 'call' && !step.generated ? [step.target] : [];
  const targets = step.kind === 'agent' ? (step.workflows ?? []) : called;
  return targets.map(({ value }) => value);
}

/** For a file with a fault, as in the middle of an edit, or whose `permits` stand for a remote that is not fetched yet. */
function namesWrittenIn(text: string): string[] {
  return [...text.matchAll(WRITTEN_LIST)].flatMap(([, list]) => list?.replace(/#.*/g, '').match(/[a-z_]\w*/gi) ?? []);
}

/** A variable that one workflow calls a secret is withheld from the commands of all the others. */
export function secretNamesIn(files: SourceFile[], settings: Settings, find: Sources['workflow']): string[] {
  const servers = [...Object.values(settings.mcp_servers), ...Object.values(settings.acp_agents)];
  const names = servers.flatMap(({ secrets }) => secrets);
  const reached = new Set(files.filter(({ text }) => MAY_LEAD_TO_SECRETS.test(text)));
  for (const file of reached) {
    if (isScript(file)) continue;
    const { syntax } = parseWorkflow(file, settings.limits);
    let isWhole = syntax !== undefined && !syntax.damaged.anywhere;
    for (const step of syntax?.steps.flatMap(withInner) ?? []) {
      if (step.kind === 'script') names.push(...step.secrets);
      for (const callee of targetsOf(step).map((target) => find(target, file))) {
        if ('missing' in callee) isWhole = false;
        else if (!callee.inCatalog || callee.origin === 'remote' || MAY_LEAD_TO_SECRETS.test(callee.text))
          reached.add(callee);
      }
    }
    if (!isWhole) names.push(...namesWrittenIn(file.text));
  }
  return [...new Set(names)].sort();
}
