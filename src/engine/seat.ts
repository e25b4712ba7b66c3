import type { Command, CommandResult, Workspace } from './ports.ts';
import type { Claim } from './slots.ts';

/** The machine that was doing an effect has gone silent, so nobody knows how far it got. */
export class Lost extends Error {}

/**
 * One item's place on a worker of a cluster, where its commands and model calls are done. The journal, the ledger and
 * the limits stay with the run's one interpreter. Both methods may throw `Lost`.
 */
export interface Seat extends Claim {
  /** As `workspace.run`. What the command writes is in `workspace` afterwards. */
  run(workspace: Workspace, command: Command, options: Parameters<Workspace['run']>[1]): Promise<CommandResult>;
  /** One call of a model. `request` and the result are plain JSON. */
  call<T>(model: string, request: object, signal: AbortSignal): Promise<T>;
}

/** A workspace whose commands run on the seat, if there is one. */
export function seated({ workspace, seat }: { workspace: Workspace; seat?: Seat }): Workspace {
  if (!seat) return workspace;
  const run: Workspace['run'] = (command, options) => seat.run(workspace, command, options);
  return Object.create(workspace, { run: { value: run }, expect: { value: undefined } }) as Workspace;
}

export async function untilNotLost<T>(attempt: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Lost)) throw error;
    }
  }
}
