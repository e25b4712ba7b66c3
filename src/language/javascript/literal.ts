import type { AnyNode, ObjectExpression } from 'acorn';
import type { Entry, Node, Scalar } from '../tree.ts';

function scalar({ start, end }: AnyNode, value: Scalar['value']): Scalar {
  return { kind: 'scalar', at: start, end, text: String(value), value };
}

function constantOf(node: AnyNode): Scalar['value'] | undefined {
  if (node.type === 'Literal') return node.regex || node.bigint ? undefined : (node.value as Scalar['value']);
  if (node.type === 'TemplateLiteral') return node.expressions.length > 0 ? undefined : node.quasis[0]?.value.cooked;
  if (node.type === 'UnaryExpression' && node.operator === '-') {
    const value = constantOf(node.argument);
    return typeof value === 'number' ? -value : undefined;
  }
  if (node.type !== 'BinaryExpression' || node.operator !== '+') return undefined;
  const [left, right] = [constantOf(node.left), constantOf(node.right)];
  return typeof left === 'string' && typeof right === 'string' ? left + right : undefined;
}

/** As in JavaScript, the last of two equal keys counts. There are none if some key is computed or spread. */
function entriesOf({ properties }: ObjectExpression): Entry[] | undefined {
  const entries = new Map<string, Entry>();
  for (const property of properties) {
    if (property.type !== 'Property' || property.computed) return undefined;
    const { key, value } = property;
    const name = key.type === 'Identifier' ? key.name : String(constantOf(key));
    entries.set(name, { key: name, keyAt: key.start, keyEnd: key.end, value: treeOf(value) });
  }
  return [...entries.values()];
}

/** A literal as the tree that YAML gives, so that the same readers serve both. */
export function treeOf(node: AnyNode): Node {
  const at = node.start;
  if (node.type === 'ArrayExpression')
    return { kind: 'list', at, items: node.elements.flatMap((one) => (one ? treeOf(one) : [])) };
  const entries = node.type === 'ObjectExpression' ? entriesOf(node) : undefined;
  if (entries) return { kind: 'mapping', at, entries };
  const value = constantOf(node);
  if (value !== undefined) return scalar(node, value);
  const hint = 'Write the value out, with no variable, call or spread in it.';
  return { kind: 'foreign', at, message: '"meta" is read before the script runs, so it has to be a literal.', hint };
}
