import { repeated } from '../../language/repeated.ts';
import type { Body } from '../body.ts';
import { type Node, positionOf, refuse } from '../unit.ts';

const RESERVED = new Set(['input', 'task', 'run']);
const RESERVED_HINT = 'References begin with input, task and run. Choose another name.';

function checkStepNames({ unit, places }: Body, nodes: Node[]): void {
  for (const { step } of nodes.filter((node) => RESERVED.has(node.step.name))) {
    refuse(unit, 'FLOW-003', step.at.name, `The name "${step.name}" is reserved.`, RESERVED_HINT);
  }
  if (nodes === unit.steps && places.size === nodes.length) return;
  for (const { step } of repeated(nodes, (node) => node.step.name)) {
    refuse(
      unit,
      'FLOW-003',
      step.at.name,
      `Another step is named "${step.name}".`,
      'Give each step a name of its own.',
    );
  }
}

/** Names that are reserved, used twice, or at odds with the file's. */
export function checkNames(body: Body): void {
  const { unit, syntax } = body;
  const { name, inCatalog } = unit.source;
  if (inCatalog && syntax.name !== undefined && syntax.name !== name && syntax.name !== body.base?.source.name) {
    const message = `The workflow is named "${syntax.name}", but its file is "${name}".`;
    refuse(unit, 'PARSE-002', syntax.at.name ?? 0, message, `Write "name: ${name}", or leave the key out.`);
  }
  checkStepNames(body, unit.steps);
  for (const { step, children } of unit.nodes.filter((node) => node.children.length > 0)) {
    if (step.kind === 'parallel') checkStepNames(body, children);
    if (step.kind === 'for_each' && RESERVED.has(step.as)) {
      refuse(unit, 'FLOW-003', positionOf(step, 'for_each'), `The name "${step.as}" is reserved.`, RESERVED_HINT);
    }
  }
  for (const [what, entries] of [
    ['input', syntax.inputs],
    ['output', syntax.outputs],
  ] as const) {
    for (const { name: twice, at } of repeated<{ name: string; at: number }>(entries, (entry) => entry.name)) {
      refuse(unit, 'WIRE-001', at, `The ${what} "${twice}" is declared twice.`, 'Remove one, or give it another name.');
    }
  }
}
