export type Code =
  | `PARSE-00${1 | 2}`
  | `FLOW-00${1 | 2 | 3 | 4 | 5 | 6 | 7}`
  | `WIRE-00${1 | 2 | 3 | 4 | 5 | 6 | 7}`
  | `COMP-00${1 | 2 | 3 | 4 | 5}`
  | `SEC-00${3 | 4 | 5 | 6}`
  | 'IMPL-001'
  | `RUN-00${1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9}`
  | `RUN-01${0 | 1 | 2}`
  | 'STORE-001';

export interface Diagnostic {
  code: Code;
  severity: 'error' | 'warning';
  message: string;
  hint: string;
  /** Relative to the project root where the file is inside it. */
  file: string;
  line: number;
  column: number;
  /** The text of that line. */
  source: string;
}

/** An error as plain data, for the journal and for `--json`. */
export interface Failure {
  code: Code;
  /** Names the cause and the fix. */
  message: string;
  address?: string;
  /** Each `path` is a JSON Pointer to the innermost failing value. */
  details?: { path: string; message: string }[];
  diagnostics?: Diagnostic[];
}

/** Every failure that Heddle expects. Anything else that is thrown is a bug. */
export class HeddleError extends Error {
  readonly failure: Failure;

  constructor(code: Code, message: string, more: Omit<Failure, 'code' | 'message'> = {}) {
    super(message);
    this.name = 'HeddleError';
    this.failure = { ...more, code, message };
  }

  get code(): Code {
    return this.failure.code;
  }

  static from(failure: Failure): HeddleError {
    return new HeddleError(failure.code, failure.message, failure);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The error for diagnostics among which is one, if they have one. */
export function refusalFor(diagnostics: Diagnostic[]): HeddleError | undefined {
  const first = diagnostics.find(({ severity }) => severity === 'error');
  if (!first) return undefined;
  const { code, file, line, column, message, hint } = first;
  return new HeddleError(code, `${file}:${line}:${column}: ${message} ${hint}`.trim(), { diagnostics });
}
