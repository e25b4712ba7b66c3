import type { Failure } from '../program/errors.ts';
import type { StepKind } from '../program/program.ts';
import type { Tier } from '../program/settings.ts';
import type { Json, JsonObject } from '../schema/json.ts';
import type { Decision, HoldKind, RunStatus, Shown, ToolCall } from './events.ts';

export interface UsageView {
  /** `null` where a model without a price was called. */
  usd: number | null;
  input_tokens: number;
  output_tokens: number;
  cached_tokens: number;
  agent_turns: number;
}

export interface HoldView extends Shown {
  address: string;
  reason: string;
  kind: HoldKind;
  approvers?: string[];
}

export interface RunSummary {
  run: string;
  workflow: string;
  status: RunStatus;
  outputs: JsonObject;
  holds: HoldView[];
  error?: Failure;
  /** Why it was cancelled. */
  reason?: string;
  usage: UsageView;
  task: string;
  scripted: boolean;
  /** ISO 8601. */
  started_at: string;
  /** The time that a process was driving it. */
  duration_ms: number;
  workspace: string;
  branch?: string;
  notices: string[];
  /** Of scripts that went on without some of their work, if any did. */
  warnings?: string[];
  /** On a cluster, from the call that watched it stop: what is left to know here, such as where its patches are. */
  remarks?: string[];
}

export interface StepSummary {
  address: string;
  kind: StepKind;
  /** The phase of its script that it belongs to. */
  phase?: string;
  status: 'running' | 'held' | 'interrupted' | 'succeeded' | 'failed' | 'skipped' | 'cancelled';
  result: string | null;
  reused: boolean;
  attempts: number;
  duration_ms: number;
  /** With that of the steps inside it. */
  usage: UsageView;
  warnings: string[];
  error?: Failure;
}

export interface RunDetail extends RunSummary {
  steps: StepSummary[];
}

export interface StepDetail extends StepSummary {
  prompt?: string;
  complexity?: Tier;
  report?: string;
  value?: Json;
  /** What a model submitted, and the workflows that it could call. */
  script?: { text: string; workflows: string[] };
  /** What its script logged. */
  log?: string[];
  calls: ToolCall[];
  decisions: (Decision & { at: string; digest: string })[];
}
