import type { Schema } from '../../schema/json.ts';
import { describeType, objectOf, typesOf } from '../../schema/shape.ts';
import { listOf } from '../collections.ts';
import { inputsOfSchema } from '../inputs.ts';
import { compact } from '../objects.ts';
import { mismatch, type Read, refuse } from '../reader.ts';
import { filled, flag, located, text } from '../scalars.ts';
import type { InputSyntax, Located, WorkflowSyntax } from '../syntax.ts';
import { childOf, isNull, type Node, positionsIn } from '../tree.ts';
import { type } from '../types.ts';

export interface Meta extends Pick<WorkflowSyntax, 'description' | 'inputs' | 'inputSchema' | 'outputSchema' | 'at'> {
  /** It states its input. */
  typed: boolean;
  returns: Schema;
  workflows?: Located<string>[];
  isolated: boolean;
}

const ANY_ARGS: InputSyntax = {
  name: 'args',
  kind: 'str',
  schema: {},
  required: false,
  description: "The script's args, where that is not an object",
  at: 0,
};

/** A type stands alone, or under `schema` as in YAML. Other engines ignore these keys, so people put prose there. */
function typeIn(meta: Node, key: string): Node | undefined {
  const node = childOf(meta, key);
  if (!node || isNull(node) || (node.kind === 'scalar' && /\s/.test(node.text))) return undefined;
  return childOf(node, 'schema') ?? node;
}

/** Keys that mean nothing here are ignored. */
export const meta: Read<Meta> = (node, label, reading) => {
  if (node.kind !== 'mapping') return mismatch(reading, node, label, 'an object');
  const field = <T>(key: string, read: Read<T>, child = childOf(node, key)): T | undefined =>
    child && read(child, `"meta.${key}"`, reading);
  const [inputNode, outputNode] = [typeIn(node, 'input'), typeIn(node, 'output')];
  const input = inputNode && field('input', type, inputNode);
  const output = outputNode && field('output', type, outputNode);
  if (input && !typesOf(input).includes('object')) {
    const message = `"meta.input" has to be the type of an object, but is ${describeType(input)}.`;
    refuse(reading, inputNode.at, message, "Write {type: 'object', properties: {NAME: …}}.");
  }
  return compact({
    description: field('description', text) ?? '',
    typed: input !== undefined,
    inputs: input ? inputsOfSchema(input, inputNode, reading) : [ANY_ARGS],
    inputSchema: input ?? { type: 'object', properties: { args: { description: ANY_ARGS.description as string } } },
    returns: output ?? {},
    outputSchema: output && objectOf({ result: output }),
    workflows: field('workflows', listOf(located(filled))),
    isolated: field('isolated', flag) ?? false,
    at: positionsIn(node, 'workflow'),
  });
};
