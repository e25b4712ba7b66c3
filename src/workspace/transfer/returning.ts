import { chmodSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { HeddleError } from '../../program/errors.ts';
import { clip } from '../../program/template.ts';
import type { GitOptions } from '../git/git.ts';
import { readObjects } from '../git/objects.ts';
import { type Repository, repositoryOf } from '../git/repository.ts';
import { privately, type RunPlace } from '../git/snapshot.ts';
import { findInstallation, mayChangeInstallation } from '../installation.ts';
import { pathFrom, realPath } from '../paths.ts';
import { carryOver } from '../writers/landing.ts';
import { changesOf } from '../writers/patches.ts';
import { type Artifact, saveArtifacts } from './artifacts.ts';
import { makeFolders } from './empty-folders.ts';
import { type Bundles, type Capture, manifestOf, unbundle } from './transfer.ts';

// What another machine made of a workspace comes back to it, file by file.

export interface Journey {
  from: Capture;
  to: Capture;
  /** Those that this machine has not had yet. */
  bundles: Bundles;
}

function byPath(artifacts: Artifact[]): Map<string, string> {
  return new Map(artifacts.map(({ path, blob, link }) => [path, JSON.stringify([blob, link])]));
}

function refuse(paths: string[]): void {
  if (paths.length === 0) return;
  throw new HeddleError('RUN-009', `Changed both here and on another machine: ${clip(paths.join(', '), 1000)}.`);
}

async function writeArtifacts(folder: string, paths: string[], wanted: Artifact[], options: GitOptions): Promise<void> {
  const pathIn = (path: string): string => {
    const file = join(realPath(folder), path);
    refuse(realPath(dirname(file)) === dirname(file) ? [] : [path]);
    return file;
  };
  for (const path of paths.toSorted().reverse()) rmSync(pathIn(path), { recursive: true, force: true });
  const changed = new Set(paths);
  for (const { path, mode, blob, link } of wanted.filter((artifact) => changed.has(artifact.path))) {
    const file = pathIn(path);
    mkdirSync(blob === undefined && link === undefined ? file : dirname(file), { recursive: true });
    if (link !== undefined) symlinkSync(link, file);
    if (blob === undefined) continue;
    writeFileSync(file, (await readObjects([blob], options))[0] as Buffer, { flag: 'wx' });
    chmodSync(file, mode);
  }
}

/** The other machine did not know where Heddle is installed here, nor the cluster's libraries beside it. */
async function refuseInstallation(place: RunPlace, { from, to }: Journey, options: GitOptions): Promise<void> {
  const installed = findInstallation(place, { withPeers: true });
  if (installed.length === 0) return;
  for (const { path } of await changesOf(from.files, to.files, options)) {
    if (!mayChangeInstallation(installed, pathFrom(place.root, join(options.cwd, path)) ?? '')) continue;
    throw new HeddleError('RUN-009', `The run has changed ${path}, from which Heddle itself may run on this machine.`);
  }
}

export function checkoutOf(root: string): Repository {
  const repository = repositoryOf(root);
  if (!repository) throw new HeddleError('RUN-011', `${root} has to be in a git repository for this. Run "git init".`);
  return repository;
}

/**
 * `runDir` gets the changes of `run.dir`. It throws `RUN-009`, and changes nothing, if one of those files has been
 * changed here in another way.
 */
export async function takeChanges(place: RunPlace, runDir: string, journey: Journey): Promise<void> {
  const { from, to, bundles } = journey;
  const repository = checkoutOf(place.root);
  const options = privately(place, repository);
  await unbundle(place, bundles, options);
  await refuseInstallation(place, journey, options);
  const [before, after] = await Promise.all([manifestOf(from, options), manifestOf(to, options)]);
  const [was, wanted] = [byPath(before.artifacts), byPath(after.artifacts)];
  const changed = [...new Set([...was.keys(), ...wanted.keys()])].filter((path) => was.get(path) !== wanted.get(path));
  const here = byPath(changed.length > 0 ? (await saveArtifacts(runDir, options)).artifacts : []);
  const due = changed.filter((path) => here.get(path) !== wanted.get(path));
  refuse(due.filter((path) => here.get(path) !== was.get(path)).map((path) => `run.dir/${path}`));
  if (from.files !== to.files) refuse(await carryOver(place, repository, from.files, to.files));
  await writeArtifacts(runDir, due, after.artifacts, options);
  makeFolders(
    repository.top,
    after.folders?.filter((folder) => !before.folders?.includes(folder)),
  );
}
