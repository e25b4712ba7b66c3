import type { Diagnostic } from '../../program/errors.ts';
import { DEFAULT_MAX_VISITS } from '../../program/settings.ts';
import type { Reference } from '../../program/template.ts';
import type { Finding, Text } from '../diagnostics.ts';
import { compact } from '../objects.ts';
import { type FileLimits, readTree } from '../reader.ts';
import type { AgentSyntax, Mention, WorkflowSyntax } from '../syntax.ts';
import type { Node } from '../tree.ts';
import { treeOf } from './literal.ts';
import { type Meta, meta } from './meta.ts';
import { type Parsed, parseProgram } from './program.ts';

type Source = Text & { name: string };

const NO_META: Node = { kind: 'mapping', at: 0, entries: [] };

function mentionOf(reference: Reference): Mention {
  return { reference, at: 0, place: 'binding' };
}

function stepOf({ name, file }: Source, { body, digest, names }: Parsed, stated: Meta): AgentSyntax {
  const { isolated, typed, returns, workflows, inputs } = stated;
  return compact({
    kind: 'agent',
    name: name.replace(/[^\w\p{L}\p{M}-]/gu, '_').replace(/^(input|task|run|__proto__)$/, '$1_'),
    javascript: {
      body,
      file,
      digest,
      typed,
      isolated,
      callsAgents: names.has('agent'),
      isolates: /\bisolation\b/.test(body),
      roles: [],
    },
    role: { value: 'dev', at: 0 },
    workflows,
    returns,
    conditions: [],
    maxVisits: DEFAULT_MAX_VISITS,
    inputs: [],
    preHooks: [],
    postHooks: [],
    mentions: inputs.map((input) => mentionOf(['input', input.name])),
    at: { step: 0, name: 0, workflows: stated.at.workflows },
    damaged: false,
  });
}

function parsedWithin(text: string, { max_file_mb: most }: FileLimits): Parsed | Finding[] {
  if (Buffer.byteLength(text) <= most * 2 ** 20) return parseProgram(text);
  const hint = 'Shorten it, or raise "limits.max_file_mb".';
  return [{ code: 'PARSE-001', at: 0, message: `The script is over ${most} MB.`, hint }];
}

/** A script is a workflow of one step, named like the file, whose value is the output `result`. It never throws. */
export function parseScript(
  source: Source,
  limits: FileLimits,
): { syntax?: WorkflowSyntax; diagnostics: Diagnostic[] } {
  const parsed = parsedWithin(source.text, limits);
  const root = Array.isArray(parsed) ? parsed : parsed.meta ? treeOf(parsed.meta) : NO_META;
  const { value: stated, diagnostics } = readTree(source, root, meta, '"meta"');
  if (!stated || Array.isArray(parsed)) return { diagnostics };
  const step = stepOf(source, parsed, stated);
  const value: Reference = [step.name];
  const { description, inputs, inputSchema, outputSchema, at } = stated;
  const isDamaged = diagnostics.length > 0;
  const syntax: WorkflowSyntax = compact({
    description,
    inputs,
    inputSchema,
    outputs: [
      { name: 'result', source: { kind: 'ref', refs: [value] }, required: true, at: 0, mentions: [mentionOf(value)] },
    ],
    outputSchema,
    steps: [step],
    at,
    damaged: { inputs: isDamaged, outputs: isDamaged, steps: false, anywhere: isDamaged },
  });
  return { syntax, diagnostics };
}
