import type { ASTNode } from '@marcbachmann/cel-js';
import type { Schema } from '../schema/json.ts';
import { arrayOf, fieldOf, itemsOf, objectOf, schemaOfValue, typesOf, unionOf } from '../schema/shape.ts';

type Scope = ReadonlyMap<string, Schema>;

const TESTS = /^(==|!=|<=?|>=?|in|&&|\|\||!_)$/;
const RETURNS: [RegExp, string][] = [
  [/^(has|all|exists|exists_one|contains|startsWith|endsWith|matches|bool|hasValue)$/, 'boolean'],
  [/^(size|int|indexOf|lastIndexOf)$/, 'integer'],
  [/^double$/, 'number'],
  [/^(string|join|trim|substring|lowerAscii|upperAscii)$/, 'string'],
];

function literal(value: unknown): Schema {
  if (typeof value === 'bigint') return schemaOfValue(Number(value));
  if (typeof value === 'number') return { type: 'number', const: value };
  return value === null || typeof value === 'string' || typeof value === 'boolean' ? schemaOfValue(value) : {};
}

/** An operand that may be null fails when it is, so only its other types shape the result. */
function arithmetic(operands: Schema[]): Schema {
  const types = operands.flatMap(typesOf).filter((type) => type !== 'null');
  const allAre = (...names: string[]): boolean => types.every((type) => names.includes(type));
  if (allAre('integer')) return { type: 'integer' };
  if (allAre('integer', 'number')) return { type: 'number' };
  if (allAre('array')) return arrayOf(unionOf(operands.map((operand) => itemsOf(operand) ?? {})));
  return allAre('string') ? { type: 'string' } : {};
}

function returned(name: string): Schema {
  const type = RETURNS.find(([names]) => names.test(name))?.[1];
  if (name === 'split') return arrayOf({ type: 'string' });
  return type ? { type } : {};
}

function method([name, receiver, args]: [string, ASTNode, ASTNode[]], scope: Scope): Schema {
  const [variable] = args;
  const body = args.at(-1);
  if ((name !== 'map' && name !== 'filter') || variable?.op !== 'id' || !body) return returned(name);
  const list = typeOf(receiver, scope);
  const item = typesOf(list).includes('object') ? {} : (itemsOf(list) ?? {});
  return arrayOf(name === 'filter' ? item : typeOf(body, new Map([...scope, [variable.args, item]])));
}

function mapLiteral(entries: [ASTNode, ASTNode][], scope: Scope): Schema {
  const fields: [string, Schema][] = [];
  for (const [key, value] of entries) {
    if (key.op !== 'value' || typeof key.args !== 'string') return { type: 'object' };
    fields.push([key.args, typeOf(value, scope)]);
  }
  return objectOf(Object.fromEntries(fields));
}

/** The type of an expression's value, as far as it is certain. The library's own knows no fields and no literals. */
export function typeOf(node: ASTNode, scope: Scope): Schema {
  const of = (inner: ASTNode): Schema => typeOf(inner, scope);
  switch (node.op) {
    case 'value':
      return literal(node.args);
    case 'id':
      return scope.get(node.args) ?? {};
    case '.':
      return fieldOf(of(node.args[0]), node.args[1]) ?? {};
    case '[]': {
      const [container, key] = node.args.map(of) as [Schema, Schema];
      if (typeof key.const === 'string') return fieldOf(container, key.const) ?? {};
      return typesOf(container).includes('object') ? {} : (itemsOf(container) ?? {});
    }
    case '?:':
      return unionOf(node.args.slice(1).map(of));
    case 'list':
      return { ...arrayOf(unionOf(node.args.map(of))), minItems: node.args.length, maxItems: node.args.length };
    case 'map':
      return mapLiteral(node.args, scope);
    case 'call':
      return returned(node.args[0]);
    case 'rcall':
      return method(node.args, scope);
    case '-_':
      return arithmetic([of(node.args)]);
    case '+':
    case '-':
    case '*':
    case '/':
    case '%':
      return arithmetic(node.args.map(of));
    default:
      return TESTS.test(node.op) ? { type: 'boolean' } : {};
  }
}
