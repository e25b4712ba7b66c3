import type { Report } from '../../journal/events.ts';
import type { AgentStep, Program, Skill, SkillUse } from '../../program/program.ts';
import { verdictsOf } from '../../program/routes.ts';
import { asText, unavailable } from '../../program/template.ts';
import { own } from '../../schema/json.ts';
import { inputOf, readerOf } from '../inputs.ts';
import type { Turn } from '../ports.ts';
import { render } from '../references.ts';
import type { Visit } from '../run.ts';

/** The skills from above, and those of one more step. One that is injected is not offered as well. */
export function withSkills(above: Turn['skills'], use: SkillUse | undefined, program: Program): Turn['skills'] {
  if (!use) return above;
  const joined = (skills: Skill[], keys: string[]): Skill[] => {
    const all = [...skills, ...keys.map((key) => program.skills[key] as Skill)];
    return all.filter(
      (skill, at) => all.findIndex(({ name, body }) => name === skill.name && body === skill.body) === at,
    );
  };
  const inject = joined(above.inject, use.inject);
  const discover = joined(above.discover, use.discover).filter(
    ({ name }) => !inject.some((skill) => skill.name === name),
  );
  return { inject, discover };
}

/** A report that an input repeats is left out. Of a command's, the line that says how it ended stays. */
function reportsFor({ frame, step }: Visit<AgentStep>, inputs: Turn['inputs']): Report[] {
  const { pinned, recent, values } = frame.state;
  const all = [...pinned.filter(({ address }) => !recent.some((report) => report.address === address)), ...recent];
  if (inputs.length === 0) return all;
  const bound = step.inputs
    .flatMap(({ source }) => (source.kind === 'ref' ? source.refs : []))
    .filter((path) => path.length === 1);
  return all.flatMap((report) => {
    const value = own(values, report.step)?.value;
    const isLatest = all.findLast((other) => other.step === report.step) === report;
    if (value === undefined || !isLatest || !bound.some(([root]) => root === report.step)) return [report];
    if (!inputs.some(({ text }) => text === asText(value))) return [report];
    const source = frame.steps.get(report.step)?.step;
    if (source?.kind === 'script') return [{ ...report, text: report.text.split('\n', 1)[0] as string }];
    const hasOwnValue = (source?.kind === 'for_each' ? source.body : source)?.returns && source?.kind !== 'ask';
    return hasOwnValue ? [report] : [];
  });
}

export async function turnOf(visit: Visit<AgentStep>): Promise<Turn> {
  const { step, frame, run } = visit;
  const inputs: Turn['inputs'] = [];
  for (const binding of step.inputs)
    inputs.push({ name: binding.name, text: asText(await inputOf(visit, binding, unavailable)) });
  // An item's agent has to know its item, even where the step names it nowhere.
  const named = Object.keys(visit.locals).length > 0 ? JSON.stringify([step.prompt, step.inputs]) : '';
  for (const [name, value] of Object.entries(visit.locals)) {
    if (!named.includes(`[${JSON.stringify(name)}`)) inputs.push({ name, text: asText(value) });
  }
  return {
    step,
    task: run.state.start.task,
    prompt: step.prompt && (await render(step.prompt, readerOf(visit), unavailable)),
    skills: withSkills(visit.skills, step.skills, frame.program),
    reports: reportsFor(visit, inputs),
    feedback: visit.feedback,
    inputs,
    tier: frame.state.complexity ?? step.complexity ?? visit.tier ?? 'medium',
    verdicts: verdictsOf(step),
    conversation: step.continues === undefined ? undefined : own(frame.state.values, step.continues)?.conversation,
  };
}
