import type { RunEvent, RunStart } from '../../journal/events.ts';
import type { RunSummary } from '../../journal/views.ts';
import type { Entry } from '../../store/branch/contents.ts';
import { openLog } from '../../store/branch/log.ts';
import { Replica } from '../../store/branch/replica.ts';
import { branchStore } from '../../store/branch/store.ts';
import type { Lease, Store } from '../../store/store.ts';
import type { Project, RunOptions } from '../api.ts';
import { openContext, type Parts } from '../context.ts';
import { assembleProject } from '../project.ts';
import { planRun } from '../runs/planning.ts';
import { enterAsAsked, launch } from '../runs/starting.ts';
import { Baggage } from './baggage.ts';
import { boundaries } from './boundaries.ts';
import type { Clone } from './clone.ts';

export interface Listener {
  /** Any note that this makes is pushed with those events. */
  onEvents(events: RunEvent[], run: string): void;
  /** Called as a push is cut. What it gives is called once that push is stored. */
  onPush(): () => void;
}

interface NewRun extends RunOptions {
  run: string;
  /** The commit that it starts from, and the branch that its commits are for. */
  base: string;
  branch: string;
}

/** The runs on one branch, which jobs on any machine take turns to drive. Only one that has seized it may write. */
export interface Relay extends Pick<Replica, 'isSeized' | 'seize' | 'leave' | 'giveUp'> {
  /** One for each push so far. */
  digests: string[];
  /** What the front end keeps beside the runs. */
  notes: ReadonlyMap<string, unknown>;
  note(key: string, value: unknown): void;
  /** Aborts once nothing more can be pushed. */
  lost: AbortSignal;
  has(run: string): boolean;
  refresh(): Promise<unknown>;
  /** Pushes the notes, between two drives. */
  push(): Promise<void>;
  /** The project whose definitions are in `root`. */
  project(root: string): Project;
  /** Refuses a run as `Project.run` does, or gives the way to drive it to its first stop. */
  prepare(root: string, workflow: string, options: NewRun): Promise<() => Promise<RunSummary>>;
  /** Its workspace is on this machine as it was last pushed, so `setup` need not run again. */
  isPrepared(run: string): boolean;
  /** Brings the run's commits into the clone, and gives the last, if it has made any. */
  head(run: string): Promise<string | undefined>;
  close(): void;
}

const SOON_MS = 5000;

function observed(store: Store, around: (run: string, lease: Lease) => Lease): Store {
  return {
    ...store,
    create: async (fresh) => around(fresh.run, await store.create(fresh)),
    claim: (run) => store.claim(run).then((lease) => lease && around(run, lease)),
  };
}

export function openRelay(clone: Clone, branch: string, listener: Listener): Relay {
  const log = openLog<Entry>(clone, branch, clone.secret);
  const replica = new Replica(log, Infinity);
  const baggage = new Baggage(clone, replica, log);
  const prepared = new Set<string>();
  const urgencyOf = boundaries();
  let pushing: Promise<void> | undefined;
  let timer: NodeJS.Timeout | undefined;

  async function push(run?: string): Promise<void> {
    clearTimeout(timer);
    timer = undefined;
    let stored: (() => void) | undefined;
    pushing = replica.push(async () => {
      stored = listener.onPush();
      return run === undefined ? { changes: [] } : baggage.pack(run);
    });
    await pushing;
    stored?.();
  }

  const store = observed(branchStore(replica), (run, lease) => ({
    ...lease,
    async append(batch) {
      const events = batch.entries.map(({ event }) => event);
      listener.onEvents(events, run);
      await lease.append(batch);
      if (events.some(({ type }) => type === 'run.prepared')) prepared.add(run);
      // Nothing that follows from these events may change the workspace while it is being packed for earlier ones.
      await pushing;
      const urgency = urgencyOf(events);
      if (urgency === 'now') await push(run);
      // A failure here shows at the run's next append.
      else if (urgency) timer ??= setTimeout(() => void push(run).catch(() => {}), SOON_MS);
    },
  }));
  const partsFor = (root: string): Parts => ({
    store,
    key: clone.secret.signing,
    async settle(start: RunStart) {
      if (!baggage.isHere(start.run)) prepared.delete(start.run);
      Object.assign(start, { project: root, workspace: await baggage.unpack(start.run, start) });
    },
  });

  return {
    digests: log.digests,
    notes: replica.contents.notes,
    get isSeized() {
      return replica.isSeized;
    },
    seize: () => replica.seize(),
    leave: (wake) => replica.leave(wake),
    giveUp: () => replica.giveUp(),
    lost: replica.lost.signal,
    has: (run) => replica.contents.runs.has(run),
    note: (key, value) => replica.stage([{ type: 'note', key, value }]),
    refresh: () => replica.read(0),
    push: () => push(),
    project: (cwd) => assembleProject({ cwd, env: clone.env }, partsFor(cwd)),
    async prepare(cwd, workflow, options) {
      const { run, base } = options;
      const context = openContext({ cwd, env: clone.env }, partsFor(cwd));
      const plan = await planRun(context, workflow, { ...options, context: branch });
      const workspace = await baggage.unpack(run, plan.start, { base });
      Object.assign(plan.start, { run, workspace, branch: options.branch });
      await enterAsAsked(context, plan, options);
      return () => launch(context, plan, options);
    },
    isPrepared: (run) => prepared.has(run) && baggage.isHere(run),
    async head(run) {
      const { base, capture } = baggage.packed(run);
      if (capture?.head === base) return undefined;
      if (!baggage.isHere(run)) await baggage.unpack(run);
      return capture?.head;
    },
    close(): void {
      clearTimeout(timer);
      store.close();
    },
  };
}

/** For reading. `latest` is a name for the branch's newest run. */
export function readBranch(clone: Clone, branch: string, latest: string): Project {
  const store = branchStore(new Replica(openLog(clone, branch, clone.secret), SOON_MS));
  const find: Store['find'] = async (prefix) => (await store.find(prefix)).slice(prefix === latest ? -1 : 0);
  return assembleProject({ cwd: clone.root, env: clone.env }, { store: { ...store, find }, key: clone.secret.signing });
}
