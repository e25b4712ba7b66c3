import type { Diagnostic } from '../../program/errors.ts';

export interface TestResult {
  /** Relative to the project root. */
  file: string;
  workflow?: string;
  passed: boolean;
  /** Why it did not pass. */
  problems: string[];
  /** The faults of its file, or of its workflow's. */
  diagnostics: Diagnostic[];
  /** What went wrong on the way without failing it. */
  warnings: string[];
  /** The address of each step that started. */
  path: string[];
  duration_ms: number;
}

/** A way out of a step. `on` is the result of a condition, and absent for `next`. A `next` of `null` is the end. */
export interface Route {
  step: string;
  on?: string;
  next: string | null;
}

export interface Coverage {
  workflow: string;
  routes: number;
  /** Those that no test took. */
  missed: Route[];
}

export interface TestReport {
  passed: boolean;
  tests: TestResult[];
  coverage: Coverage[];
}

export interface TestOptions {
  /** Stops the test under way, and starts no other. */
  signal?: AbortSignal;
  /** Each result, as soon as it is known. */
  onResult?: (result: TestResult) => void;
}
