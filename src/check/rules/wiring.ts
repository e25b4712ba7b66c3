import { repeated } from '../../language/repeated.ts';
import type { At, BindingSyntax, Located, Mention } from '../../language/syntax.ts';
import { type Reference, referenceText } from '../../program/template.ts';
import { describeType, itemsOf } from '../../schema/shape.ts';
import type { Body } from '../body.ts';
import { isAlwaysSet } from '../contract/signature.ts';
import { hintFor, refuse, warn } from '../findings.ts';
import type { Flow } from '../flow/flow.ts';
import { commandIn, type Meaning, mayBeLeftOut, meaningOf, type Site, stepNamed } from '../references.ts';
import type { Node } from '../unit.ts';

function resolved(body: Body, site: Site, { reference, at, place }: Mention): Meaning | undefined {
  if (reference[0] === 'input') body.read.add(reference[1]);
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
  /** Any one of them will do. */
  references: Reference[];
  meanings: (Meaning | undefined)[];
  /** An optional input that was left out is `null` here, and no fault. */
  takesNull: boolean;
}

function checkSet({ unit, syntax }: Body, flow: Flow, { node, at, references, meanings, takesNull }: Use): void {
  if (syntax.damaged.anywhere || !meanings.every((meaning) => meaning !== undefined)) return;
  const isOptional = !takesNull && meanings.some(mayBeLeftOut);
  if (!isOptional && isAlwaysSet(flow, meanings, { at: node })) return;
  const text = references.map(referenceText).join(' or ');
  if (isOptional) {
    const hint = 'Give the input a "default", or make it required.';
    return warn(unit, 'WIRE-007', at, `${text} is optional, and the step fails where it is left out.`, hint);
  }
  const message = node
    ? `Some path reaches ${node.step.name} with no value for ${text}, and the step fails there.`
    : `Some path ends with no value for ${text}, and the output is null there.`;
  const hint = 'Bind it with "required: false", or name a step for each path, as in {ref: [a, b]}.';
  warn(unit, 'WIRE-007', at, message, hint);
}

function checkBinding(body: Body, flow: Flow, { source, required, mentions, at }: BindingSyntax, node?: Node): void {
  const meanings = mentions.map((mention) => resolved(body, { node }, mention));
  if (!required) return;
  if (source.kind === 'ref')
    return checkSet(body, flow, { node, at, references: source.refs, meanings, takesNull: true });
  const takesNull = source.kind !== 'text' && source.kind !== 'exec';
  mentions.forEach((mention, index) => {
    checkSet(body, flow, {
      node,
      at: mention.at,
      references: [mention.reference],
      meanings: [meanings[index]],
      takesNull,
    });
  });
}

function checkMention(body: Body, flow: Flow, node: Node, mention: Mention): void {
  const { at, place, reference } = mention;
  const meaning = resolved(body, { node, template: true }, mention);
  if (!meaning || (place !== 'text' && place !== 'items')) return;
  if (!meaning.step || !flow.follows(meaning.step, node))
    checkSet(body, flow, { node, at, references: [reference], meanings: [meaning], takesNull: false });
  if (place !== 'items' || itemsOf(meaning.schema)) return;
  const message = `The items of ${node.step.name} have to be a list, and ${referenceText(reference)} is ${describeType(meaning.schema)}.`;
  refuse(body.unit, 'COMP-004', at, message, 'Give that value a list type, such as "string[]".');
}

function checkContinued(body: Body, { value: name, at }: Located<string>): void {
  const { unit, syntax } = body;
  const kind = stepNamed(body, name)?.step.kind;
  if (kind === 'agent' || kind === 'broken' || syntax.damaged.steps) return;
  const otherwise = 'Name an agent step that is not inside a fan-out.';
  const hint = kind ? otherwise : hintFor(unit, name, unit.places.keys(), otherwise);
  refuse(unit, 'WIRE-003', at, `There is no agent step "${name}" whose conversation could go on.`, hint);
}

function checkInputs(body: Body, flow: Flow, node: Node): void {
  const { step } = node;
  for (const { name, at } of repeated(step.inputs, (binding) => binding.name)) {
    const hint = 'Remove one, or name them in a mapping.';
    refuse(body.unit, 'WIRE-001', at, `The input "${name}" of ${step.name} is bound twice.`, hint);
  }
  for (const binding of step.inputs) checkBinding(body, flow, binding, node);
}

function checkStep(body: Body, flow: Flow, node: Node): void {
  const { step } = node;
  if (step.inputs.length > 0) checkInputs(body, flow, node);
  for (const mention of step.mentions) checkMention(body, flow, node, mention);
  if (step.kind === 'agent' && step.continues) checkContinued(body, step.continues);
}

/** Every reference has to stand for something, and every input should be read. */
export function checkWiring(body: Body, flow: Flow): void {
  const { unit, syntax } = body;
  unit.nodes.forEach((node) => checkStep(body, flow, node));
  for (const output of syntax.outputs) {
    checkBinding(body, flow, output);
    const command = commandIn(body, output.source);
    const hint = 'Have a step consume it, and name that step here.';
    if (command) refuse(unit, 'WIRE-002', output.at, `${command} is a command, and an output is a value.`, hint);
  }
  if (syntax.damaged.anywhere) return;
  for (const { name, at } of syntax.inputs) {
    if (body.read.has(name) || body.base?.syntax?.inputs.some((input) => input.name === name)) continue;
    warn(unit, 'WIRE-005', at, `The input "${name}" is never used.`, `Read it as input.${name}, or remove it.`);
  }
}
