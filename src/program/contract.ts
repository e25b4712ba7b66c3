import type { Schema } from '../schema/json.ts';
import type { Permits } from './authority.ts';
import type { Code } from './errors.ts';

/** All that a callable might do, after its own `permits` have narrowed it. */
export interface Effects extends Permits {
  /** It may call a model. */
  agents: boolean;
  /** An agent, or a workflow that a model wrote, may change the workspace. */
  agent_writes: boolean;
  /** It may wait at a gate or a question. */
  person: boolean;
}

/** The worst case, until a person grants more. `null` is a bound that only the run's own budget sets. */
export interface Bounds {
  agent_turns: number | null;
  commands: number | null;
  /** Frames, the callable's own included. */
  depth: number;
  usd: number | null;
}

export interface Guarantees {
  deterministic: boolean;
  safe_to_repeat: boolean;
  cacheable: boolean;
  sandboxed: boolean;
}

/** What a caller may rely on. It is derived from the body, and never written by hand. */
export interface Contract {
  /** An object schema. An `exec` input is an array of strings in it. */
  inputs: Schema;
  outputs: Schema;
  results: string[];
  errors: Code[];
  effects: Effects;
  bounds: Bounds;
  guarantees: Guarantees;
  hash: string;
}

/** What a tool declares of itself. */
export interface ToolSignature {
  name: string;
  description: string;
  input: Schema;
  output: Schema;
  /** The key of `permits` that governs it; `tools` for any tool that is not built in. */
  needs: 'read' | 'write' | 'exec' | 'net' | 'tools';
  /** A call that a crash cut short waits for a person before it repeats. `false` promises that a repeat is harmless. */
  once?: boolean;
  /** It is the engine's own: a step can call it, and no agent. */
  forSteps?: boolean;
}
