import { parseWorkflow } from '../language/workflow.ts';
import type { Diagnostic } from '../program/errors.ts';
import type { Input } from '../program/program.ts';
import type { Limits } from '../program/settings.ts';
import type { Schema } from '../schema/json.ts';
import { inputSchemaOf, plainInput } from './signature.ts';
import type { SourceFile } from './sources.ts';

export interface Interface {
  description: string;
  parameters: Input[];
  /** An object schema. */
  inputs: Schema;
  /** The parser's. With any, the file is broken and the rest may be incomplete. */
  diagnostics: Diagnostic[];
}

/** What one file says of itself. None of its callees, roles or skills is read. */
export function interfaceOf(file: SourceFile, limits: Limits): Interface {
  const { syntax, diagnostics } = parseWorkflow(file, limits);
  const parameters = syntax?.inputs.map(plainInput) ?? [];
  const inputs = syntax?.inputSchema ?? inputSchemaOf(parameters);
  return { description: syntax?.description ?? '', parameters, inputs, diagnostics };
}
