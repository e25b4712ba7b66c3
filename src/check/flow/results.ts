import { verdictsOf } from '../../program/routes.ts';
import type { Schema } from '../../schema/json.ts';
import { gathered } from '../../schema/lists.ts';
import { typesOf } from '../../schema/shape.ts';
import type { Body } from '../body.ts';
import { valueType } from '../types.ts';
import type { Node } from '../unit.ts';
import { ANY_RESULT, PASS } from './exits.ts';

const UNROUTED_VERDICTS = verdictsOf({ conditions: [] }).options.concat(PASS);

function textsOf(schema: Schema): string[] {
  if (!typesOf(schema).includes('string')) return [];
  if (Array.isArray(schema.anyOf) && !schema.$defs) return gathered(schema.anyOf as Schema[], textsOf);
  const values = schema.enum ?? (schema.const === undefined ? undefined : [schema.const]);
  return Array.isArray(values) ? values.filter((value) => typeof value === 'string') : [ANY_RESULT];
}

function resultsOfValue(schema: Schema): string[] {
  const types = typesOf(schema);
  const texts = [...new Set(textsOf(schema))];
  // A lone constant is most often a stand-in, or a switch that its author edits, so other routes stay open.
  const open = texts.length === 1 && texts[0] !== ANY_RESULT ? [ANY_RESULT] : [];
  const others = types.some((type) => type !== 'string' && type !== 'boolean') ? ['pass'] : [];
  return [...texts, ...open, ...(types.includes('boolean') ? ['true', 'false'] : []), ...others];
}

/** The results that a step's work may give. `fail`, `skipped` and a gate's decisions come on top. */
export function resultsOf(body: Body, node: Node): string[] {
  const { step, callee } = node;
  if (step.damaged || step.kind === 'broken') return [ANY_RESULT];
  if (step.kind === 'decide' || step.kind === 'ask') return (node.results ??= resultsOfValue(valueType(body, node)));
  if (step.kind === 'call') {
    const results = callee?.syntax?.damaged.anywhere ? undefined : callee?.summary?.workflow.contract.results;
    return results?.length ? results : [ANY_RESULT];
  }
  if (step.kind !== 'agent' || step.javascript) return PASS;
  if (step.conditions.length === 0) return UNROUTED_VERDICTS;
  const { options, required } = verdictsOf(step);
  return required ? options : options.concat(PASS);
}
