import type { At, BindingSyntax, Mention } from '../../language/syntax.ts';
import { referenceText } from '../../program/template.ts';
import { describeType, itemsOf } from '../../schema/shape.ts';
import type { Body } from '../body.ts';
import type { Flow } from '../flow.ts';
import { commandIn, type Meaning, meaningOf, type Site } from '../references.ts';
import { isAlwaysSet } from '../signature.ts';
import { hintFor, mentionsOf, type Node, refuse, repeated, topOf, warn } from '../unit.ts';

function resolved(body: Body, site: Site, { reference, at, place }: Mention): Meaning | undefined {
  const meaning = meaningOf(body, site, reference);
  if ('schema' in meaning) return meaning;
  const message = `${referenceText(reference)} resolves to nothing: ${meaning.problem}.`;
  if (place === 'prompt') warn(body.unit, 'WIRE-004', at, message, meaning.hint());
  else if (place !== 'command') refuse(body.unit, 'WIRE-003', at, message, meaning.hint());
  return undefined;
}

interface Use {
  node?: Node;
  at: At;
  text: string;
  /** Any one of them will do. */
  meanings: (Meaning | undefined)[];
  /** An optional input that was left out is `null` here, and no fault. */
  takesNull: boolean;
}

function checkSet(body: Body, flow: Flow, { node, at, text, meanings, takesNull }: Use): void {
  const known = meanings.filter((meaning) => meaning !== undefined);
  if (body.syntax.damaged.anywhere || known.length < meanings.length) return;
  const input = known[0]?.input;
  if (!takesNull && input && !input.required && input.default === undefined) {
    const hint = 'Give the input a "default", or make it required.';
    warn(body.unit, 'WIRE-007', at, `${text} is optional, and the step fails where it is left out.`, hint);
  } else if (!isAlwaysSet(flow, known, { at: node && topOf(node) })) {
    const message = node
      ? `Some path reaches ${node.step.name} with no value for ${text}, and the step fails there.`
      : `Some path ends with no value for ${text}, and the output is null there.`;
    warn(
      body.unit,
      'WIRE-007',
      at,
      message,
      'Bind it with "required: false", or name a step for each path, as in {ref: [a, b]}.',
    );
  }
}

function checkBinding(body: Body, flow: Flow, { source, required, mentions, at }: BindingSyntax, node?: Node): void {
  const uses = mentions.map((mention) => {
    const meanings = [resolved(body, { node }, mention)];
    return { node, at: mention.at, text: referenceText(mention.reference), meanings, takesNull: false };
  });
  if (!required) return;
  if (source.kind === 'ref') {
    const text = source.refs.map(referenceText).join(' or ');
    checkSet(body, flow, { node, at, text, meanings: uses.flatMap(({ meanings }) => meanings), takesNull: true });
  } else
    for (const use of uses)
      checkSet(body, flow, { ...use, takesNull: source.kind !== 'text' && source.kind !== 'exec' });
}

function checkStep(body: Body, flow: Flow, node: Node): void {
  const { unit, steps } = body;
  const { step } = node;
  for (const { name, at } of repeated(step.inputs, (binding) => binding.name)) {
    refuse(
      unit,
      'WIRE-001',
      at,
      `The input "${name}" of ${step.name} is bound twice.`,
      'Remove one, or name them in a mapping.',
    );
  }
  for (const binding of step.inputs) checkBinding(body, flow, binding, node);
  for (const mention of step.mentions) {
    const { at, place, reference } = mention;
    const [meaning, text] = [resolved(body, { node, template: true }, mention), referenceText(reference)];
    if (place === 'text' || place === 'items')
      checkSet(body, flow, { node, at, text, meanings: [meaning], takesNull: false });
    if (place === 'items' && meaning && !itemsOf(meaning.schema)) {
      const message = `The items of ${step.name} have to be a list, and ${text} is ${describeType(meaning.schema)}.`;
      refuse(unit, 'COMP-004', at, message, 'Give that value a list type, such as "string[]".');
    }
  }
  const earlier = step.kind === 'agent' ? step.continues : undefined;
  const kind = earlier && steps.get(earlier.value)?.step.kind;
  if (earlier && kind !== 'agent' && kind !== 'broken' && !body.syntax.damaged.steps) {
    const otherwise = 'Name an agent step that is not inside a fan-out.';
    const hint = kind ? otherwise : hintFor(unit, earlier.value, steps.keys(), otherwise);
    refuse(
      unit,
      'WIRE-003',
      earlier.at,
      `There is no agent step "${earlier.value}" whose conversation could go on.`,
      hint,
    );
  }
}

/** Every reference has to stand for something, and every input should be read. */
export function checkWiring(body: Body, flow: Flow): void {
  const { unit, syntax } = body;
  for (const node of unit.nodes) checkStep(body, flow, node);
  for (const output of syntax.outputs) {
    checkBinding(body, flow, output);
    const command = commandIn(body, output.source);
    const hint = 'Have a step consume it, and name that step here.';
    if (command) refuse(unit, 'WIRE-002', output.at, `${command} is a command, and an output is a value.`, hint);
  }
  if (syntax.damaged.anywhere || syntax.inputs.length === 0) return;
  const read = new Set(
    mentionsOf(unit, syntax).map(({ reference: [root, name] }) => (root === 'input' ? name : undefined)),
  );
  for (const { name, at } of syntax.inputs) {
    if (read.has(name) || body.base?.syntax?.inputs.some((input) => input.name === name)) continue;
    warn(unit, 'WIRE-005', at, `The input "${name}" is never used.`, `Read it as input.${name}, or remove it.`);
  }
}
