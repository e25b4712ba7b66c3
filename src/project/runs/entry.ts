import type { Entry, Report, StepValue } from '../../journal/events.ts';
import { RECENT_REPORTS } from '../../journal/fold-frames.ts';
import { HeddleError } from '../../program/errors.ts';
import { type CallStep, type Program, workflowOf } from '../../program/program.ts';
import type { Store } from '../../store/store.ts';

/** What the steps of an earlier run left behind, oldest first. `frame` is a dotted path of call names. */
export type Leftovers = { frame: string; name: string; value?: StepValue; report?: Report }[];

function namesOf(address: string): string {
  return address.replaceAll(/#\d+|\[\d+\]/g, '').replaceAll('/', '.');
}

export async function leftoversOf(store: Store, run: string): Promise<Leftovers> {
  const leftovers: Leftovers = [];
  const names = new Map<string, string>();
  for await (const page of store.entries(run)) {
    for (const { event } of page) {
      const frame = namesOf(event.frame);
      if (event.type === 'frame.started' && event.entry) {
        const { values, reports } = event.entry;
        for (const [name, value] of Object.entries(values)) leftovers.push({ frame, name, value });
        for (const report of reports) leftovers.push({ frame, name: report.step, report });
      }
      if (event.type === 'step.started' && event.parent === undefined) names.set(event.address, event.name);
      const name = event.type === 'step.finished' ? names.get(event.address) : undefined;
      if (event.type !== 'step.finished' || name === undefined) continue;
      const { value, fields, conversation, report: text } = event.outcome;
      leftovers.push({
        frame,
        name,
        value: value === undefined ? undefined : { value, fields, conversation },
        report: text ? { address: event.address, step: name, text } : undefined,
      });
    }
  }
  return leftovers;
}

/** Those of the same frame, if the earlier run had any there. */
function nearest(leftovers: Leftovers, frame: string): Leftovers {
  const same = leftovers.filter((left) => left.frame === frame);
  return same.length > 0 ? same : leftovers;
}

interface Way {
  leftovers: Leftovers;
  /** Checks the file of a `generated` call, which has to be there already. */
  compile: (path: string, step: CallStep) => Promise<Program>;
}

/** Where a run starts, for a dotted path of step names; at the top if there is none. */
export async function entryFor(root: Program, path: string | undefined, { leftovers, compile }: Way): Promise<Entry> {
  const segments = path?.split('.') ?? [workflowOf(root).steps[0]?.name ?? ''];
  const refuse = (problem: string): never => {
    throw new HeddleError('RUN-011', `The run cannot start at "${path}": ${problem}`);
  };
  if (segments.includes('')) refuse('a path is step names with a dot between each two, such as build.review.');
  const valued = new Map<string, Leftovers>();
  for (const left of leftovers.filter(({ value }) => value)) {
    if (!valued.has(left.name)) valued.set(left.name, []);
    valued.get(left.name)?.push(left);
  }

  async function descend(program: Program, key: string, depth: number): Promise<Entry> {
    const { name, steps } = workflowOf(program, key);
    const frame = segments.slice(0, depth).join('.');
    const at = steps.findIndex((step) => step.name === segments[depth]);
    const known = (): string => steps.map((other) => other.name).join(', ');
    const step = steps[at] ?? refuse(`${name} has no step "${segments[depth]}". Its steps are ${known()}.`);
    const values = steps.slice(0, at).flatMap((skipped) => {
      const value = nearest(valued.get(skipped.name) ?? [], frame).at(-1)?.value;
      return value ? [[skipped.name, value] as const] : [];
    });
    const reported = leftovers.filter(({ report }) => report);
    const reports = nearest(reported, frame).slice(-RECENT_REPORTS);
    const entry = {
      step: step.name,
      values: Object.fromEntries(values),
      reports: reports.map(({ report }) => report as Report),
    };
    if (depth === segments.length - 1) return entry;
    if (step.kind !== 'call') return refuse(`${step.name} is not a call, so it has no steps of its own.`);
    if ('workflow' in step.target) return { ...entry, inner: await descend(program, step.target.workflow, depth + 1) };
    const generated = await compile(step.target.generated, step);
    return { ...entry, inner: await descend(generated, generated.root, depth + 1) };
  }
  return descend(root, root.root, 0);
}

export function pathOf({ step, inner }: Entry): string {
  return inner ? `${step}.${pathOf(inner)}` : step;
}
