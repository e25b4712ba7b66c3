import type { BindingSyntax } from '../language/syntax.ts';
import type { ExpressionCheck } from '../program/cel.ts';
import type { Schema } from '../schema/json.ts';
import { remembered } from '../schema/memory.ts';
import { arrayOf, nullable, objectOf, typesOf, unionOf } from '../schema/shape.ts';
import type { Body } from './body.ts';
import { type Meaning, mayBeLeftOut, meaningOf, sourceType, TEXT } from './references.ts';
import type { Node } from './unit.ts';

const ANY: Schema = {};
const DEEPEST_NESTING = 100;
const LONGEST_SCHEMA = 50_000;

/** A type built from two copies of another doubles each time. Past a size, only its outermost kind is kept. */
export function bounded(schema: Schema): Schema {
  return JSON.stringify(schema).length > LONGEST_SCHEMA ? { type: typesOf(schema) } : schema;
}

/** With what a step leaves when it is skipped or refused, or when its command fails and the run goes on. */
function looseType({ step }: Node, schema: Schema): Schema {
  const goesOn = step.onFail === 'continue' || (step.onFail !== 'stop' && step.next) || step.conditions.length > 0;
  const loose = step.kind === 'script' && goesOn ? unionOf([schema, TEXT]) : schema;
  return step.when !== undefined || step.gate?.before ? nullable(loose) : loose;
}

/** All that a reference may give, however the steps before it went. */
export function possibleType(meaning: Meaning): Schema {
  const { schema, fields, step } = meaning;
  if (fields.length > 0) return schema;
  if (mayBeLeftOut(meaning)) return nullable(schema);
  return step ? looseType(step, schema) : schema;
}

/** The type that an expression sees one of its step's inputs as. */
export function bindingType(body: Body, node: Node, { source, required }: BindingSyntax): Schema {
  if (source.kind !== 'ref') return sourceType(body, node, source);
  const types = source.refs.map((reference) => {
    const meaning = meaningOf(body, { node }, reference);
    return 'problem' in meaning ? {} : possibleType(meaning);
  });
  return required ? unionOf(types) : nullable(unionOf(types));
}

const checks = new WeakMap<Node, Map<string, ExpressionCheck>>();

export function expressionCheck(body: Body, node: Node, expression: string): ExpressionCheck {
  const known = remembered(checks, node, () => new Map());
  return remembered(known, expression, () => {
    const types = node.step.inputs.map((binding) => [binding.name, bindingType(body, node, binding)] as const);
    const { checkExpression } = body.world.cel as NonNullable<Body['world']['cel']>;
    return checkExpression(expression, Object.fromEntries(types));
  });
}

function strandType(body: Body, strand: Node, allowFailures: boolean): Schema {
  const schema = looseType(strand, valueType(body, strand));
  return allowFailures || strand.step.onFail === 'continue' ? nullable(schema) : schema;
}

/** The type of what a step gives, whatever its `returns` says. */
export function givenType(body: Body, node: Node): Schema {
  const { step, children } = node;
  switch (step.kind) {
    case 'agent':
    case 'script':
    case 'ask':
      return step.returns ?? (step.damaged ? {} : TEXT);
    case 'call': {
      const known = node.callee?.syntax?.damaged.outputs ? undefined : node.callee?.summary;
      return known?.workflow.contract.outputs ?? { type: 'object' };
    }
    case 'tool':
      return node.tool?.output ?? {};
    case 'decide': {
      const check = expressionCheck(body, node, step.expression);
      return 'schema' in check ? bounded(check.schema) : {};
    }
    case 'parallel': {
      const fields = children.map(
        (branch) => [branch.step.name, strandType(body, branch, step.allowFailures)] as const,
      );
      return step.damaged ? { type: 'object' } : objectOf(Object.fromEntries(fields));
    }
    case 'for_each':
      return arrayOf(strandType(body, children[0] as Node, step.allowFailures));
    default:
      return step.kind === 'broken' ? {} : { type: 'null' };
  }
}

/** The type of a step's value. A step that depends on its own value, through a loop, sees that as `any`. */
export function valueType(body: Body, node: Node): Schema {
  const known = node.step.returns ?? node.type;
  if (known || body.nesting > DEEPEST_NESTING) return known ?? {};
  node.type = ANY;
  body.nesting++;
  const schema = givenType(body, node);
  body.nesting--;
  node.type = schema;
  return schema;
}
