import type { Turn } from '../engine/ports.ts';
import type { Tier } from '../program/settings.ts';
import { isObject, type Json, type JsonObject, type Schema } from '../schema/json.ts';
import type { ToolDefinition } from './model.ts';

export const FINALIZE = 'finalize';
export const STATUSES = ['advance', 'loop', 'hold', 'terminate'] as const;
export const TIERS: Tier[] = ['low', 'medium', 'high'];

/** Their values are data, in which `$ref` is a key like any other. */
const LITERAL_KEYWORDS = new Set(['const', 'enum', 'default', 'examples']);
/** Their keys are names that a user chose, and not keywords. */
const NAMING_KEYWORDS = new Set(['properties', 'patternProperties', 'dependentSchemas', '$defs', 'definitions']);
const VALUE = '#/properties/value';

function mapEntries(object: JsonObject, change: (value: Json, key: string) => Json): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
}

function repoint(node: Json): Json {
  if (Array.isArray(node)) return node.map(repoint);
  if (!isObject(node)) return node;
  return mapEntries(node, (value, key) => {
    if (key === '$ref' && typeof value === 'string') return value.replace(/^#(?=$|\/(?!\$defs\/))/, VALUE);
    if (NAMING_KEYWORDS.has(key) && isObject(value)) return mapEntries(value, repoint);
    return LITERAL_KEYWORDS.has(key) ? value : repoint(value);
  });
}

/** A type as one property of a larger schema. Its definitions move to the top, where providers look for them. */
function nest(returns: Schema): { value: Schema; top: Schema } {
  const { $defs, $schema: _dialect, $id: _id, ...value } = repoint(returns) as Schema;
  return { value, top: $defs === undefined ? {} : { $defs } };
}

export function finalizeTool({ step, verdicts }: Turn): ToolDefinition {
  const returns = step.returns && nest(step.returns);
  const properties: JsonObject = {
    result: { type: 'string', enum: verdicts.options, description: 'Your verdict.' },
    ...(returns && { value: { description: 'The value that this step returns.', ...returns.value } }),
    status: {
      type: 'string',
      enum: [...STATUSES],
      description:
        'advance (default): done. loop: run this step again. hold: you need an answer from a person, other than ' +
        'approval. terminate: cancel the whole run.',
    },
    reason: { type: 'string', description: 'For hold, the question; for terminate, why.' },
    complexity: { type: 'string', enum: TIERS, description: 'How hard the next step is, if you can tell.' },
    pin: { type: 'boolean', description: 'Show your report to all later steps, not only the next few.' },
  };
  const required = [...(verdicts.required ? ['result'] : []), ...(returns ? ['value'] : [])];
  return {
    name: FINALIZE,
    description: 'Ends your turn. Write your report as text first.',
    input: { type: 'object', properties, required, ...returns?.top },
  };
}
