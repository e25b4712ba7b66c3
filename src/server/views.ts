// What the page and its server say to each other.
import type { Graph } from '../graph/model.ts';
import type { HoldView, RunSummary, StepDetail, StepSummary } from '../journal/views.ts';
import type { Explanation } from '../project/api.ts';

/** One control of a form. Whatever the control, the page sends text. */
export interface Field {
  name: string;
  control: 'text' | 'number' | 'choice' | 'lines' | 'json';
  /** The type, for a person to read. */
  type: string;
  description: string;
  required: boolean;
  choices: string[];
  /** The default, as the control would hold it. */
  usual?: string;
}

export type Filled = Record<string, string>;

export interface RunRow extends Pick<RunSummary, 'run' | 'workflow' | 'status' | 'usage' | 'scripted'> {
  started_at: string;
  duration_ms: number;
  /** The start of its task. */
  title: string;
  holds: Pick<HoldView, 'address' | 'kind' | 'message'>[];
}

export interface RunList {
  runs: RunRow[];
  /** The `before` of the next page, if there is one. */
  older?: string;
}

export interface OpenHold extends HoldView {
  /** For the answer to a question. */
  fields: Field[];
  /** Its report is an agent's. Any other, such as a command that is about to run, has to be shown letter for letter. */
  isProse: boolean;
  /** A rejection with feedback runs the step again. */
  repeats: boolean;
}

export interface RunView extends Omit<RunSummary, 'holds'> {
  holds: Pick<HoldView, 'address' | 'reason'>[];
  /** The one that was asked for, else the first. */
  hold?: OpenHold;
  /** Words of a person that no agent has had yet. */
  steering: string[];
}

export interface StepRow extends StepSummary {
  name: string;
  /** Since the run's start, less the time that it waited. */
  started_ms: number;
  /** The model or the tool that it is waiting for. */
  doing?: string;
  /** How many steps are directly inside it. */
  inside: number;
}

export interface GraphView {
  graph: Graph;
  /** By the id of each node that has started. */
  visits: Record<string, StepRow & { count: number }>;
  /** The node that the view is about. */
  focus?: string;
  /** The run is long, and only its first steps have been read yet. */
  partial: boolean;
}

export interface TimelineView {
  rows: (StepRow & { depth: number })[];
  /** The place of the first row among `total`. */
  from: number;
  total: number;
  pageSize: number;
  duration_ms: number;
}

export interface StepView extends StepDetail, StepRow {
  /** While it runs, what its model has written so far. */
  written?: string;
  /** What its gate showed. */
  diff?: string;
  /** Its place among the visits of the same step, or the items of a fan-out. */
  siblings: { at: number; count: number; previous?: string; next?: string };
}

export interface WorkflowView {
  contract: Explanation;
  fields: Field[];
  outputs: Field[];
}

export interface About {
  root: string;
  /** Scripted answers stand in for the model in each run that the page starts. */
  scripted: boolean;
}

/** What a person asks for. A decision always names its hold. */
export type Order =
  | {
      action: 'start';
      workflow: string;
      task: string;
      filled: Filled;
      model?: string;
      usd?: number;
      worktree?: boolean;
    }
  | { action: 'approve' | 'reject'; run: string; at: string; feedback?: string }
  | { action: 'answer'; run: string; at: string; filled: Filled }
  | { action: 'resume'; run: string; feedback?: string; budget?: Record<string, number> }
  | { action: 'steer'; run: string; text: string; at?: string }
  | { action: 'fork'; run: string; from?: string }
  | { action: 'cancel'; run: string };
