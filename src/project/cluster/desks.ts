import type { ModelRequest } from '../../agents/model.ts';
import type { Command } from '../../engine/ports.ts';
import { runSetup } from '../../engine/root.ts';
import type { RunStart } from '../../journal/events.ts';
import type { Program } from '../../program/program.ts';
import { type Json, mapStrings } from '../../schema/json.ts';
import { bundlesOf } from '../../store/postgres/agenda.ts';
import { removeFolder } from '../../workspace/checkouts.ts';
import { emptyFolders, makeFolders } from '../../workspace/empty-folders.ts';
import { inRun } from '../../workspace/site.ts';
import { captureWorkspace, restoreWorkspace } from '../../workspace/transfer.ts';
import { workspaceOf } from '../driving.ts';
import { startOf } from '../stored.ts';
import type { CommandErrand, ModelErrand, Ran } from './errands.ts';
import type { Station } from './station.ts';

/** Starts the name of a folder in which items' commands run. */
export const CHECKOUT = 'item-';
/** A run's checkouts are kept this long for its next items, so that `setup` does not run for each. */
const KEPT_MS = 60_000;

/** Where one seat's errands are done. */
export interface Desk {
  call(errand: ModelErrand, signal: AbortSignal): Promise<unknown>;
  run(errand: CommandErrand, signal: AbortSignal): Promise<Ran>;
  close(): void;
}

export interface Desks {
  open(run: string): Desk;
}

interface Checkout {
  name: string;
  /** The last parcel that it has had. */
  place: number;
  isPrepared: boolean;
  /** The empty folders that its item's last command left, which no worktree's tree holds. */
  folders?: string[];
}

interface Visitor {
  pinned?: [Program, RunStart];
  free: Checkout[];
  desks: number;
  expiry?: NodeJS.Timeout;
}

function respelled<T>(value: T, from: string, to: string): T {
  return mapStrings(JSON.parse(JSON.stringify(value)) as Json, (text) => text.replaceAll(from, () => to)) as T;
}

export function openDesks({ context, cluster }: Station): Desks {
  const { home, env } = context;
  const { store, postgres } = cluster;
  const visitors = new Map<string, Visitor>();
  let made = 0;
  const discard = ({ name }: Checkout): void => void removeFolder(inRun({ home, run: name })).catch(() => {});

  async function runIn(
    checkout: Checkout,
    [program, start]: [Program, RunStart],
    errand: CommandErrand,
    signal: AbortSignal,
  ): Promise<Ran> {
    const { place, capture: since, separate, isWriter } = errand;
    const folder = { home, env, run: checkout.name };
    const top = inRun(folder, 'worktree');
    const restore = async (): Promise<string> => {
      const root = await restoreWorkspace(
        { ...folder, top },
        since,
        bundlesOf(postgres.query, start.run, checkout.place, place),
      );
      checkout.place = Math.max(checkout.place, place);
      return root;
    };
    const root = await restore();
    const workspace = workspaceOf(context, program, { ...start, run: checkout.name, workspace: root });
    if (!checkout.isPrepared && program.settings.setup.length > 0) {
      await runSetup(workspace, program, start.run, signal);
      // What it changed of the files that travel is not the item's work.
      await restore();
    }
    checkout.isPrepared = true;
    if (isWriter) makeFolders(top, checkout.folders);
    const command: Command = respelled(errand.command, errand.runDir, workspace.runDir);
    const result = await workspace.run({ ...command, trusted: command.trusted && !isWriter }, { signal, separate });
    const { capture, bundle } = await captureWorkspace(
      { ...folder, root },
      { since, keep: start.tree ? [start.tree] : [] },
    );
    if (isWriter) checkout.folders = await emptyFolders({ cwd: top, env });
    return {
      result: respelled(result, workspace.runDir, errand.runDir),
      changes: bundle && { capture, bundle: bundle.toString('base64') },
    };
  }

  return {
    open(run) {
      const visitor = visitors.get(run) ?? { free: [], desks: 0 };
      visitors.set(run, visitor);
      clearTimeout(visitor.expiry);
      visitor.desks += 1;
      const pinned = async (): Promise<[Program, RunStart]> =>
        (visitor.pinned ??= await Promise.all([store.program(run), startOf(store, run)]));
      let checkout: Checkout | undefined;
      return {
        async call({ model, request }, signal) {
          const { openModel } = await import('../../agents/providers/models.ts');
          const opened = await openModel(model, (await pinned())[0].settings, env);
          return opened.call({ ...(request as ModelRequest), signal, onText() {} });
        },
        async run(errand, signal) {
          const mine = checkout ?? visitor.free.pop() ?? { name: `${CHECKOUT}${++made}`, place: 0, isPrepared: false };
          // Until the command has ended well, nobody else gets its checkout, and a broken one is not used again.
          checkout = undefined;
          try {
            const ran = await runIn(mine, await pinned(), errand, signal);
            checkout = mine;
            return ran;
          } catch (error) {
            discard(mine);
            throw error;
          }
        },
        close(): void {
          if (checkout) visitor.free.push({ ...checkout, folders: undefined });
          if (--visitor.desks > 0) return;
          visitor.expiry = setTimeout(() => {
            visitors.delete(run);
            visitor.free.forEach(discard);
          }, KEPT_MS).unref();
        },
      };
    },
  };
}
