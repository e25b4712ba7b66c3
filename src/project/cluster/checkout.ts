import { runSetup } from '../../engine/root.ts';
import type { RunStart } from '../../journal/events.ts';
import type { Program } from '../../program/program.ts';
import { type Json, mapStrings } from '../../schema/json.ts';
import { bundlesOf } from '../../store/postgres/agenda.ts';
import { inRun } from '../../workspace/site.ts';
import { emptyFolders, makeFolders } from '../../workspace/transfer/empty-folders.ts';
import { captureWorkspace, restoreWorkspace } from '../../workspace/transfer/transfer.ts';
import { workspaceOf } from '../runs/driving.ts';
import type { CommandErrand, Ran } from './errands.ts';
import { layHistory } from './history.ts';
import type { Station } from './station.ts';

/** A copy of a run's workspace, for the commands of one item at a time. */
export interface Checkout {
  /** Stands in for a run's id, so that it has a folder and a `run.dir` of its own. */
  name: string;
  program: Program;
  start: RunStart;
  /** The last parcel that it has had. */
  place: number;
  isPrepared?: boolean;
  /** It could not be brought up to date. */
  isBroken?: boolean;
  /** The empty folders that a writer's last command left, which no worktree's tree holds. */
  left?: { writer: string; folders: string[] };
}

function respelled<T>(value: T, from: string, to: string): T {
  return mapStrings(JSON.parse(JSON.stringify(value)) as Json, (text) => text.replaceAll(from, () => to)) as T;
}

export async function runIn(
  { context, cluster }: Station,
  checkout: Checkout,
  errand: CommandErrand,
  signal: AbortSignal,
): Promise<Ran> {
  const { program, start, name } = checkout;
  const { place, capture: since, separate, writer } = errand;
  const { query } = cluster.postgres;
  const folder = { home: context.home, env: context.env, run: name };
  const top = inRun(folder, 'worktree');
  const restore = async (): Promise<string> => {
    const root = await restoreWorkspace({ ...folder, top }, since, bundlesOf(query, start.run, checkout.place, place));
    checkout.place = Math.max(checkout.place, place);
    return root;
  };
  checkout.isBroken = true;
  if (checkout.place === 0) await layHistory(query, start.run, { ...folder, top });
  const root = await restore();
  const workspace = workspaceOf(context, program, { ...start, run: name, workspace: root });
  if (!checkout.isPrepared && program.settings.setup.length > 0) {
    await runSetup(workspace, program, start.run, signal);
    // What it changed of the files that travel is not the item's work.
    await restore();
  }
  Object.assign(checkout, { isPrepared: true, isBroken: false });
  if (writer && writer === checkout.left?.writer) makeFolders(top, checkout.left.folders);
  const command = respelled(errand.command, errand.runDir, workspace.runDir);
  // Every command in a writer's worktree is confined.
  const result = await workspace.run({ ...command, trusted: command.trusted && !writer }, { signal, separate });
  const keep = start.tree ? [start.tree] : [];
  const { capture, bundle } = await captureWorkspace({ ...folder, root }, { since, keep });
  if (writer) checkout.left = { writer, folders: await emptyFolders({ cwd: top, env: context.env }) };
  return {
    result: respelled(result, workspace.runDir, errand.runDir),
    changes: bundle && { capture, bundle: bundle.toString('base64') },
  };
}
