import type { Decision } from '../journal/events.ts';
import { narrow } from '../program/authority.ts';
import { HeddleError } from '../program/errors.ts';
import { workflowOf } from '../program/program.ts';
import { DEFAULT_COMMAND_MINUTES } from '../program/settings.ts';
import { clip } from '../program/template.ts';
import { authorityToVerify } from '../program/writing.ts';
import { complaint, hasFailed, runCommand } from './commands.ts';
import { effect, recall } from './effects.ts';
import { SHOWN_CHARACTERS } from './gates.ts';
import { hold } from './holds.ts';
import type { Visit } from './run.ts';
import { turnAt } from './turns.ts';
import type { Merge, Writers } from './writer-ports.ts';

/** How often a patch is verified anew because the workspace changed meanwhile. */
const MOST_ROUNDS = 5;
const READ_ONLY_HINT = 'It runs confined, and what git ignores is read-only there. Have it build into $TMPDIR.';

/** Names a writer's worktree, its merges and its patch. */
export function writerName({ node }: Visit): string {
  return `${node.address} ${node.attempt}`;
}

/** It runs what an agent wrote, so it is confined, as every command in a worktree is. */
async function verify(visit: Visit, writers: Writers, argv: string[], merge: Merge, key: string): Promise<void> {
  const authority = authorityToVerify(visit.frame.program.settings);
  const { workspace } = visit.node.effects[key]?.outcome
    ? visit
    : await visit.activity.work(visit.signal, () => writers.checkOut(writerName(visit), merge.to));
  const command = { argv, authority, timeoutMinutes: DEFAULT_COMMAND_MINUTES };
  const result = await runCommand({ ...visit, workspace, seat: undefined }, command, { key, label: 'merge.verify' });
  if (!hasFailed(result)) return;
  const hints = /EROFS|read-only file system/i.test(result.output) ? [READ_ONLY_HINT] : [];
  throw new HeddleError('RUN-009', complaint('"merge.verify"', { ...result, hints }));
}

/** A person approves a change, so they are asked again only if the patch would now make another. */
function ask(visit: Visit, { from, to, change, files }: Merge): Promise<Decision> {
  const { name, gate } = visit.step;
  const show = async (): Promise<{ message: string; diff: string }> => ({
    message: `${name} has changed ${clip(files.join(', '), 1000)}. The config has no "merge.verify", so the merge waits for approval.`,
    diff: clip(await visit.workspace.diff(from, to), SHOWN_CHARACTERS),
  });
  return hold(visit, { key: `merge:${change}`, kind: 'merge', approvers: gate?.approvers, show });
}

/** A call's patch may touch what its callee opened. */
function authorityOf({ authority, step, frame }: Visit): Visit['authority'] {
  if (step.kind !== 'call' || !('workflow' in step.target)) return authority;
  return { ...authority, opened: narrow(authority, workflowOf(frame.program, step.target.workflow)).opened };
}

async function rounds(visit: Visit, writers: Writers, patch: Uint8Array): Promise<Decision | undefined> {
  const { run, frame } = visit;
  const argv = frame.program.settings.merge?.verify;
  for (let round = 1; round <= MOST_ROUNDS; round++) {
    const key = `merge:${round}`;
    const merge = await recall(visit, key, 'fact', () => writers.prepare(patch, authorityOf(visit)));
    if (merge.from === merge.to) return undefined;
    if (argv) await verify(visit, writers, argv, merge, `${key}:verify`);
    const decision = argv ? undefined : await ask(visit, merge);
    if (decision && decision.kind !== 'approve') return decision;
    const landing = { key: `${key}:land`, kind: 'fact', label: 'merge' } as const;
    const landed = await effect(visit, landing, () => writers.land(`${writerName(visit)} ${round}`, merge));
    run.touch();
    if (landed) return decision;
  }
  throw new HeddleError('RUN-009', `The workspace changed ${MOST_ROUNDS} times while its patch was being checked.`);
}

/**
 * Applies a patch to the workspace as it is now, has the result verified, and merges exactly that: one patch at a time.
 * Gives the decision, if a person was asked. Throws `RUN-009`, with the workspace untouched.
 */
export function mergePatch(visit: Visit, writers: Writers, patch: Uint8Array): Promise<Decision | undefined> {
  const slots = [turnAt(visit.workspace, 'merge')];
  return visit.activity.child({ slots }, (activity) => rounds({ ...visit, activity }, writers, patch));
}
