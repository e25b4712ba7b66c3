import { repeated } from '../../language/repeated.ts';
import type { At } from '../../language/syntax.ts';
import { RESERVED_NAMES } from '../../program/template.ts';
import type { Body } from '../body.ts';
import { refuse } from '../findings.ts';
import type { Node } from '../unit.ts';

function checkStepNames({ unit }: Body, nodes: Node[]): void {
  for (const { step } of nodes.filter((node) => RESERVED_NAMES.has(node.step.name))) {
    const hint = 'References begin with input, task and run. Choose another name.';
    refuse(unit, 'FLOW-003', step.at.name, `The name "${step.name}" is reserved.`, hint);
  }
  for (const { step } of repeated(nodes, (node) => node.step.name)) {
    const hint = 'Give each step a name of its own.';
    refuse(unit, 'FLOW-003', step.at.name, `Another step is named "${step.name}".`, hint);
  }
}

function checkDeclared({ unit }: Body, what: string, entries: { name: string; at: At }[]): void {
  for (const { name, at } of repeated(entries, (entry) => entry.name)) {
    refuse(unit, 'WIRE-001', at, `The ${what} "${name}" is declared twice.`, 'Remove one, or give it another name.');
  }
}

/** Names that are reserved, used twice, or at odds with the file's. */
export function checkNames(body: Body): void {
  const { unit, syntax } = body;
  const { places } = unit;
  const { name, inCatalog } = unit.source;
  if (inCatalog && syntax.name !== undefined && syntax.name !== name && syntax.name !== body.base?.source.name) {
    const message = `The workflow is named "${syntax.name}", but its file is "${name}".`;
    refuse(unit, 'PARSE-002', syntax.at.name ?? 0, message, `Write "name: ${name}", or leave the key out.`);
  }
  const areSound = places.size === unit.steps.length && ![...RESERVED_NAMES].some((reserved) => places.has(reserved));
  if (!areSound) checkStepNames(body, unit.steps);
  unit.nodes.forEach(({ step, children }) => {
    if (children.length > 0 && step.kind === 'parallel') checkStepNames(body, children);
  });
  checkDeclared(body, 'input', syntax.inputs);
  checkDeclared(body, 'output', syntax.outputs);
}
