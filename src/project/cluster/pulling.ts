import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../../program/digest.ts';
import { HeddleError } from '../../program/errors.ts';
import { prepareHome } from '../../store/home.ts';
import { bundlesOf, parcelOf } from '../../store/postgres/agenda.ts';
import { git } from '../../workspace/git/git.ts';
import { privately, type RunPlace } from '../../workspace/git/snapshot.ts';
import { realPath } from '../../workspace/paths.ts';
import { inRun } from '../../workspace/site.ts';
import { restoreArtifacts } from '../../workspace/transfer/artifacts.ts';
import { checkoutOf, takeChanges } from '../../workspace/transfer/returning.ts';
import { type Capture, manifestOf, unbundle } from '../../workspace/transfer/transfer.ts';
import { removeFolder } from '../../workspace/writers/checkouts.ts';
import type { Pulled } from '../api.ts';
import type { Context } from '../context.ts';
import { startOf, summaryOf } from '../runs/stored.ts';
import type { Cluster } from './cluster.ts';

/** Gives `work` a folder for git objects, apart from the run's own, which a worker on this machine may be using. */
export async function inPassing<T>(context: Context, root: string, work: (place: RunPlace) => Promise<T>): Promise<T> {
  prepareHome(context.home);
  const run = `passing-${randomBytes(6).toString('hex')}`;
  const place = { home: realPath(context.home), env: context.env, root, run };
  try {
    return await work(place);
  } finally {
    await removeFolder(inRun(place));
  }
}

function ifThere(path: string): string | undefined {
  return existsSync(path) ? path : undefined;
}

/** Brings what a run has changed since the last pull into this workspace, or onto its branch here. */
export async function pull(context: Context, { store, postgres }: Cluster, run: string): Promise<Pulled> {
  const { root, env } = context;
  const { query } = postgres;
  const folder = join(context.home, 'pulled', run, sha256(root).slice(0, 8));
  const [mark, runDir, kept] = [join(folder, 'last.json'), join(folder, 'files'), join(folder, 'patches')];
  const [{ branch }, first, { place: last, capture: to }] = await Promise.all([
    startOf(store, run),
    parcelOf<Capture>(query, run, 'first'),
    parcelOf<Capture>(query, run, 'last'),
  ]);
  const from = existsSync(mark) ? (JSON.parse(readFileSync(mark, 'utf8')) as Capture) : first.capture;
  const pulled = (): Pulled => ({ run, branch, run_dir: ifThere(runDir), patches: ifThere(kept) });
  if (from.commit === to.commit) return pulled();
  try {
    await inPassing(context, root, async (place) => {
      const [own, apart] = [{ cwd: root, env }, privately(place, checkoutOf(root))];
      // A branch needs its objects in the repository itself.
      await unbundle(place, bundlesOf(query, run, 0, last), branch ? own : apart);
      const { patches } = await manifestOf(to, apart);
      if (patches) await restoreArtifacts(kept, patches, apart);
      if (branch) await git(['fetch', '--quiet', '--no-write-fetch-head', '.', `${to.head}:refs/heads/${branch}`], own);
      await takeChanges(place, runDir, { from: branch ? { ...from, files: to.files } : from, to, bundles: [] });
    });
  } catch (error) {
    if (!(error instanceof HeddleError) || error.code === 'STORE-001') throw error;
    const { status } = await summaryOf(store, run);
    const before = error.code === 'RUN-009' ? 'Set your own changes aside' : 'Fetch the commit that it started from';
    const fix = `${before}, then run "heddle pull ${run}".`;
    throw new HeddleError('RUN-009', `The run (${status}) has changes that are not here yet. ${error.message} ${fix}`);
  }
  mkdirSync(folder, { recursive: true });
  writeFileSync(mark, JSON.stringify(to));
  return pulled();
}

export async function pullRun(context: Context, run: string): Promise<Pulled> {
  const cluster = await context.cluster();
  if (cluster) return pull(context, cluster, run);
  throw new HeddleError('RUN-011', 'Only the runs of a cluster have to be pulled. This one made its changes here.');
}
