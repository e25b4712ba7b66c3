import { type Grant, isGranted, NO_PERMITS, PERMIT_KEYS, type Permits } from '../../program/authority.ts';
import { covers, permitsLine } from '../../program/grants.ts';
import type { Body } from '../body.ts';
import { isUndeclared, openedBy, unitePermits } from '../contract/effects.ts';
import { refuse } from '../findings.ts';
import { type Need, ownNeeds, SOME } from '../needs.ts';
import { type Block, calleesOf, type Node, targetOf, type Unit } from '../unit.ts';

function ungranted(key: keyof Permits, grant: Grant, needed: Grant = []): Grant {
  if (needed === true) return covers(key, grant, true) ? [] : true;
  const missing = needed.filter((entry) => !(entry === SOME ? isGranted(grant) : covers(key, grant, entry)));
  return missing.includes(SOME) || missing;
}

function lacking(permits: Permits, needs: Partial<Permits>): Permits | undefined {
  const missing = { ...NO_PERMITS };
  for (const key of PERMIT_KEYS) missing[key] = ungranted(key, permits[key], needs[key]);
  return PERMIT_KEYS.some((key) => isGranted(missing[key])) ? missing : undefined;
}

/** `who` starts the message. Gives what the callers have to grant as well. What is refused here is not asked of them again. */
function admit({ unit }: Body, who: string, { at, needs }: Need, blocks: Block[]): Partial<Permits> {
  for (const { permits, owner, fix } of blocks) {
    const missing = lacking(permits, needs);
    if (!missing) continue;
    const hint = fix ?? `To allow it, ${owner} has to say ${permitsLine(unitePermits([permits, missing]))}`;
    refuse(
      unit,
      'COMP-002',
      at,
      `${who} needs ${permitsLine(missing).replace('permits: ', '')}, which ${owner} does not permit.`,
      hint,
    );
    return {};
  }
  return needs;
}

/** The blocks of a step and those around it, then the `outer` ones. */
function blocksAround(node: Node | undefined, outer: Block[]): Block[] {
  if (!node) return outer;
  const { permits, name } = node.step;
  const above = blocksAround(node.parent, outer);
  return permits ? [{ permits, owner: `the step ${name}` }, ...above] : above;
}

function calleeNeeds(body: Body, node: Node, callee: Unit, blocks: Block[]): Partial<Permits> {
  const { step } = node;
  const silent = isUndeclared(body.unit, node, callee) ? [{ permits: NO_PERMITS, owner: `the step ${step.name}` }] : [];
  const who = `${callee.source.origin === 'remote' ? 'The remote workflow ' : ''}${callee.source.name}`;
  return admit(body, who, { at: targetOf(step), needs: callee.summary?.needs ?? {} }, [...silent, ...blocks]);
}

/** What the workflow cannot run without has to be in each `permits` above. Gives that, for its callers. */
export function checkAuthority(body: Body): Permits {
  const { unit, syntax, world } = body;
  const { permits, at } = syntax;
  // A block that was refused in part may have granted more.
  const own = permits && !syntax.damaged.anywhere ? [{ permits, owner: 'this workflow' }] : [];
  const all = [...own, ...world.ceilings];
  const needs = [
    admit(body, 'This "permits" block', { at: at.permits ?? 0, needs: permits ?? {} }, world.ceilings),
    admit(body, '"allow"', { at: at.allow ?? 0, needs: openedBy(body) }, all),
  ];
  unit.nodes.forEach((node) => {
    for (const need of ownNeeds(node)) needs.push(admit(body, node.step.name, need, blocksAround(node, all)));
    // A callee has been held to the ceilings in its own file.
    for (const callee of calleesOf(node)) needs.push(calleeNeeds(body, node, callee, blocksAround(node, own)));
  });
  return unitePermits(needs);
}
