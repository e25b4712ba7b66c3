import type { Diagnostic } from '../program/errors.ts';
import { DEFAULT_LIMITS, DEFAULT_MAX_VISITS, type Limits } from '../program/settings.ts';
import type { Json, Schema } from '../schema/json.ts';
import type { TypeResult } from '../schema/types.ts';
import { diagnose, type Finding, MAX_FINDINGS, type Text } from './diagnostics.ts';
import type { At, Mention } from './syntax.ts';
import { describe, type Node } from './tree.ts';
import { parseYaml } from './yaml/parse.ts';

/** The state of reading one file. */
export interface Reading {
  text: string;
  findings: Map<string, Finding>;
  /** Counts every refusal, even one that an alias repeats and that is reported once. */
  refusals: number;
  /** The references that no step or binding has claimed yet. */
  mentions: Mention[];
  types: Record<string, Json>;
  /** The types that were written as a name, so that many uses share one expansion. */
  expanded: Map<Json, TypeResult>;
  maxVisits: number;
}

/** Gives the meaning of a node, or reports why it has none. `label` is what a message calls the node. */
export interface Read<T> {
  (node: Node, label: string, reading: Reading): T | undefined;
  /** For editors: a JSON Schema that takes all that the reader takes. With none, that may be anything. */
  shape?: () => Schema;
}

export function shapeOf(read: Read<unknown>): Schema {
  return read.shape?.() ?? {};
}

export function shaped<T>(shape: Read<T>['shape'], read: Read<T>): Read<T> {
  read.shape = shape;
  return read;
}

/** The shape of a reader that hands its node to one of these. */
export function either(...reads: Read<unknown>[]): () => Schema {
  return () => ({ anyOf: reads.map(shapeOf) });
}

export type FileLimits = Pick<Limits, 'max_file_mb'>;

export function refuse(reading: Reading, at: At, message: string, hint: string): undefined {
  reading.refusals++;
  const { findings } = reading;
  if (findings.size < MAX_FINDINGS) findings.set(`${at} ${message}`, { code: 'PARSE-002', at, message, hint });
  return undefined;
}

/** Refuses a node for not being what is `wanted`. */
export function mismatch(reading: Reading, node: Node, label: string, wanted: string, hint?: string): undefined {
  if (node.kind === 'foreign') return refuse(reading, node.at, node.message, node.hint);
  return refuse(
    reading,
    node.at,
    `${label} has to be ${wanted}, but is ${describe(node)}.`,
    hint ?? `Write ${wanted}.`,
  );
}

/** A reader that passes what `read` gave through `then`, which may refuse it. */
export function refine<T, U>(
  read: Read<T>,
  then: (value: T, node: Node, label: string, reading: Reading) => U | undefined,
): Read<U> {
  return shaped(read.shape, (node, label, reading) => {
    const value = read(node, label, reading);
    return value === undefined ? undefined : then(value, node, label, reading);
  });
}

export function readSource<T>(
  source: Text,
  read: Read<T>,
  label: string,
  limits: FileLimits = DEFAULT_LIMITS,
): { value?: T; diagnostics: Diagnostic[] } {
  return readTree(source, parseYaml(source.text, limits.max_file_mb), read, label);
}

/** `root` is the tree of the source, or why it has none. */
export function readTree<T>(
  source: Text,
  root: Node | Finding[],
  read: Read<T>,
  label: string,
): { value?: T; diagnostics: Diagnostic[] } {
  const { text } = source;
  const report = (findings: Finding[]): Diagnostic[] =>
    findings
      .slice(0, MAX_FINDINGS)
      .sort((a, b) => a.at - b.at)
      .map((finding) => diagnose(source, finding));
  if (Array.isArray(root)) return { diagnostics: report(root) };
  const findings = new Map<string, Finding>();
  const value = read(root, label, {
    text,
    findings,
    refusals: 0,
    mentions: [],
    types: {},
    expanded: new Map(),
    maxVisits: DEFAULT_MAX_VISITS,
  });
  return { value, diagnostics: report([...findings.values()]) };
}
