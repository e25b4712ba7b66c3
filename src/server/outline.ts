import type { RunEvent, RunStart } from '../journal/events.ts';
import { initialState } from '../journal/fold.ts';
import { GENERATED_PROGRAM } from '../journal/fold-steps.ts';
import { emptyHistory, type History, remember } from '../journal/history.ts';
import type { Program, Step } from '../program/program.ts';
import { continued } from './writing.ts';

/** The body of a workflow, in the program that it came with. */
interface Callee {
  program: Program;
  steps: Step[];
}

/** One execution of a step, or the root frame. */
export interface Visit {
  address: string;
  name: string;
  above?: Visit;
  /** In start order. */
  inside: Visit[];
  byName?: Map<string, Visit[]>;
  /** The frame that it opened. */
  callee?: Callee;
  /** Where its frame went after it. */
  next?: string | null;
  doing?: string;
  /** The text of its model's replies, until it finishes. */
  written?: string;
  /** The `seq` of its last event. */
  changed: number;
}

/** A run's steps as a tree, which holds no finished step's value or report, and grows by one event at a time. */
export interface Outline {
  program: Program;
  history: History;
  root: Visit;
  visits: Map<string, Visit>;
  callees: Map<string, Callee>;
}

function addCallees({ callees }: Outline, program: Program): void {
  for (const { name, contract, steps } of Object.values(program.workflows)) {
    callees.set(`${name} ${contract.hash}`, { program, steps });
  }
}

export function emptyOutline(start: RunStart, program: Program): Outline {
  const root = { address: '', name: '', inside: [], changed: 0 };
  const history = emptyHistory(initialState(start));
  const outline = { program, history, root, visits: new Map([['', root]]), callees: new Map() };
  addCallees(outline, program);
  return outline;
}

function begin({ visits }: Outline, { address, name, parent, frame }: RunEvent & { type: 'step.started' }): void {
  const above = visits.get(parent ?? frame);
  if (!above || visits.has(address)) return;
  const visit = { address, name, above, inside: [], changed: 0 };
  visits.set(address, visit);
  above.inside.push(visit);
  above.byName ??= new Map();
  if (!above.byName.get(name)?.push(visit)) above.byName.set(name, [visit]);
}

export function extend(outline: Outline, event: RunEvent): void {
  // A view has no use for the chain.
  remember(outline.history, { event, hash: '' });
  if (event.type === 'step.started') begin(outline, event);
  const address = 'address' in event ? event.address : event.type === 'hold.opened' ? event.hold.address : event.frame;
  const visit = outline.visits.get(address);
  if (!visit) return;
  visit.changed = event.seq;
  if (event.type === 'frame.started') visit.callee = outline.callees.get(`${event.workflow} ${event.hash}`);
  else if (event.type === 'step.routed') visit.next = event.next;
  else if (event.type === 'effect.started') visit.doing = event.label;
  else if (event.type === 'effect.finished' && event.key === GENERATED_PROGRAM && event.value) {
    addCallees(outline, event.value as Program);
  } else if (event.type === 'effect.finished' && event.kind === 'model') {
    const { parts = [] } = (event.value ?? {}) as { parts?: { type: string; text?: string }[] };
    for (const part of parts) if (part.type === 'text') visit.written = continued(visit.written, `${part.text}\n\n`);
  } else if (event.type === 'step.finished' || event.type === 'step.retried') visit.written = undefined;
}
