import { type AnyNode, type Expression, parse } from 'acorn';
import { sha256 } from '../../program/digest.ts';
import type { Finding } from '../diagnostics.ts';
import { encodingFault } from '../encoding.ts';

export interface Parsed {
  /** The text with each `export` blanked out, so that every line stays where it is. */
  body: string;
  meta?: Expression;
  /** The same whatever the comments, the layout and `meta` are. */
  digest: string;
  /** Every name that the code uses. */
  names: Set<string>;
}

export const SCRIPT_SYNTAX = { ecmaVersion: 'latest', sourceType: 'module', allowReturnOutsideFunction: true } as const;
const POSITIONS = new Set(['start', 'end']);

function metaIn(statement: AnyNode): Expression | undefined {
  const declaration = statement.type === 'ExportNamedDeclaration' ? statement.declaration : undefined;
  if (declaration?.type !== 'VariableDeclaration') return undefined;
  return declaration.declarations.find(({ id }) => id.type === 'Identifier' && id.name === 'meta')?.init ?? undefined;
}

function isModular(statement: AnyNode): boolean {
  return statement.type === 'ExportNamedDeclaration' ? !statement.declaration : /^(Import|Export)/.test(statement.type);
}

function read(text: string): Parsed | Finding[] {
  const statements = parse(text, SCRIPT_SYNTAX).body;
  const hint = 'Only "meta" is exported. The rest of the file is the body, and gives its result with "return".';
  const message = 'A script can import nothing, and is not a module.';
  const findings = statements
    .filter(isModular)
    .map(({ start: at }): Finding => ({ code: 'PARSE-002', at, message, hint }));
  if (findings.length > 0) return findings;
  const exported = statements.filter(({ type }) => type === 'ExportNamedDeclaration');
  const cuts = [0, ...exported.map(({ start }) => start)];
  const body = cuts.map((from, at) => text.slice(from, cuts[at + 1]).replace(/^export\b/, ';     ')).join('');
  const meta = statements.map(metaIn).find(Boolean);
  const names = new Set<string>();
  const meaning = JSON.stringify(
    statements.filter((one) => !metaIn(one)),
    function (this: AnyNode, key, value: unknown) {
      if (this.type === 'Identifier') names.add(this.name);
      if (this.type === 'Literal' && (key === 'raw' || typeof value === 'bigint')) return undefined;
      return POSITIONS.has(key) ? undefined : value;
    },
  );
  return { body, meta, digest: sha256(meaning), names };
}

/** A script's text, or why it is none. */
export function parseProgram(written: string): Parsed | Finding[] {
  const fault = encodingFault(written);
  if (fault) return [fault];
  try {
    return read(written.replace(/^(\uFEFF?)#!/, '$1//'));
  } catch (error) {
    if (!(error instanceof SyntaxError || error instanceof RangeError)) throw error;
    const { pos: at = 0 } = error as { pos?: number };
    const message = `This is not JavaScript: ${error.message.replace(/ \(\d+:\d+\)$/, '')}.`;
    return [{ code: 'PARSE-001', at, message, hint: 'A script is plain JavaScript, with no types.' }];
  }
}
