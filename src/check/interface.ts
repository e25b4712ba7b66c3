import type { Diagnostic } from '../program/errors.ts';
import type { Input } from '../program/program.ts';
import type { Limits } from '../program/settings.ts';
import { plainInput } from './contract/signature.ts';
import { parseSource, withParsers } from './parsers.ts';
import type { SourceFile } from './sources.ts';

export interface Interface {
  description: string;
  inputs: Input[];
  /** The parser's. With any, the file is broken and the rest may be incomplete. */
  diagnostics: Diagnostic[];
}

/** What one file says of itself. None of its callees, roles or skills is read. */
export async function interfaceOf(file: SourceFile, limits: Limits): Promise<Interface> {
  const { syntax, diagnostics } = await withParsers([file], () => parseSource(file, limits));
  return { description: syntax?.description ?? '', inputs: syntax?.inputs.map(plainInput) ?? [], diagnostics };
}
