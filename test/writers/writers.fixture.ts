import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { openProject } from '../../src/project/project.ts';
import { scratch } from '../scratch.ts';

export const PASSES = 'merge: {verify: ["true"]}\n';
export const ONE = 'steps: [{name: edit, agent: dev, isolation: worktree}]';
export const TWO = 'steps: [{name: both, parallel: [{name: a, agent: dev}, {name: b, agent: dev}]}]';

export const write = (path, content) => ({ tool: 'write_file', args: { path, content } });
export const shell = (command) => ({ tool: 'shell', args: { command } });
export const does = (...calls) => ({ text: 'Done.', calls });

/** A project whose workflow is `w`. When the test ends, git has to be as it was, and no worktree may be left. */
export function writing(workflow, config = PASSES, files = {}, env = {}) {
  const place = scratch({ w: workflow, '.heddle/config.yaml': config, ...files }, env);
  const project = openProject(place.options);
  onTestFinished(() => project.close());
  const inRun = (run, name) => path.join(place.env.HEDDLE_HOME, 'runs', run, name);
  const gitFiles = () =>
    fs.readdirSync(path.join(place.dir, '.git'), { recursive: true, withFileTypes: true }).flatMap((entry) => {
      const file = path.join(entry.parentPath, entry.name);
      return entry.isFile() ? [[file, fs.readFileSync(file, 'base64')]] : [];
    });
  const checked = async (drive) => {
    const before = fs.existsSync(path.join(place.dir, '.git')) && gitFiles();
    const summary = await drive();
    if (before) expect(gitFiles()).toEqual(before);
    if (summary.status !== 'held') expect(fs.existsSync(inRun(summary.run, 'writers'))).toBe(false);
    return summary;
  };
  const verbs = ['approve', 'reject', 'resume', 'cancel', 'fork'].map((verb) => [
    verb,
    ({ run }, options) => checked(() => project[verb](run, options)),
  ]);
  return {
    ...place,
    ...Object.fromEntries(verbs),
    project,
    inRun,
    at: (name) => path.join(place.dir, name),
    run: (answers, options) => checked(() => project.run('w', { answers, ...options })),
    status: () => place.git('--no-optional-locks', 'status', '--porcelain', '-uall'),
  };
}

export function keptPatch({ message }) {
  return /The patch is kept in (\S+)/.exec(message)?.[1];
}
