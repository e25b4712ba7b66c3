import type { Contract } from '../../program/contract.ts';
import type { Diagnostic } from '../../program/errors.ts';
import type { Reference } from '../../program/template.ts';
import type { Schema } from '../../schema/json.ts';
import type { Part } from '../testing/outline.ts';

export type NameKind = 'workflow' | 'agent' | 'skill' | 'tool';

/** What a name stands for. */
export interface Definition {
  description: string;
  /** Absolute, where it is a file of this machine. */
  path?: string;
  inputs?: Schema;
  outputs?: Schema;
  contract?: Contract;
  steps?: string[];
}

/** A test, and the steps that its workflow runs. */
export interface DraftTest {
  path: string;
  text: string;
  top: Part[];
  all: Part[];
}

/** A file as an editor has it. Asking fetches nothing, starts nothing and changes nothing. */
export interface Draft {
  /** Its findings, and those of all that it calls. */
  check(): Promise<{
    diagnostics: Diagnostic[];
    contract?: Contract;
    /** The type of a reference that stands at this offset. */
    typeAt(at: number, reference: Reference): Schema | undefined;
  }>;
  names(kind: NameKind): string[];
  lookUp(kind: NameKind, name: string): Promise<Definition | undefined>;
  /** The project's tests, and the open ones, that reach a step of this workflow. */
  tests(): Promise<DraftTest[]>;
}
