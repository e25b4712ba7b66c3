import type { Tool, ToolContext } from '../engine/ports.ts';
import type { Json } from '../schema/json.ts';
import { editFile } from './edit-file.ts';
import { fetchPage } from './fetch.ts';
import { listFiles } from './list-files.ts';
import { readFile } from './read-file.ts';
import { search } from './search.ts';
import { shell } from './shell.ts';
import { BUILTIN_SIGNATURES } from './signatures.ts';
import { writeFile } from './write-file.ts';

/** The engine has validated the arguments against the signature, so each tool states their type as it needs. */
interface Body {
  run(args: never, context: ToolContext): Promise<Json>;
  present?(output: never, args: never, context: ToolContext): string;
}

const BODIES: Record<string, Body> = {
  read_file: readFile,
  list_files: listFiles,
  search,
  write_file: writeFile,
  edit_file: editFile,
  shell,
  fetch: fetchPage,
};

export function builtinTools(): Tool[] {
  return BUILTIN_SIGNATURES.map((signature) => ({ signature, ...BODIES[signature.name] }) as Tool);
}
