// Every release has to open, show, resume and verify the runs that the earlier ones stored.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { assembleProject } from '../src/project/project.ts';
import { load } from './formats/dump.js';
import { finish, openWorld, seen, WORKSPACE } from './formats/runs.js';
import { scratch } from './scratch.ts';

const FOLDER = path.join(import.meta.dirname, 'formats');

describe.each(fs.readdirSync(FOLDER).filter((name) => name.endsWith('.ndjson')))('the runs of %s', (name) => {
  const text = fs.readFileSync(path.join(FOLDER, name), 'utf8');
  const [{ signer, runs }, ...records] = text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

  test.each([
    ['their snapshots', records],
    ['their events alone', records.filter(({ table }) => table !== 'snapshots')],
  ])('go on from %s, with no call made twice', async (_, kept) => {
    const world = Object.assign(await openWorld(), { isKind: true });
    const place = scratch(WORKSPACE, world.env);
    load(place.env.HEDDLE_HOME, kept);
    const settle = async (start) => void Object.assign(start, { project: place.dir, workspace: place.dir });
    const project = assembleProject({ ...place.options, tools: world.tools }, { settle });
    onTestFinished(() => {
      project.close();
      world.close();
    });
    for (const { name: kind, run, stored, ended, calls } of runs) {
      expect(await seen(project, run), kind).toEqual(stored);
      const isSealed = ['succeeded', 'failed', 'cancelled'].includes(stored.status);
      expect((await project.verify(run, { signer })).ok, kind).toBe(isSealed);
      world.calls = 0;
      await finish(project, run);
      expect([await seen(project, run), world.calls], kind).toEqual([ended, calls]);
      expect(await project.verify(run, { signer }), kind).toMatchObject({ ok: true });
    }
    expect(place.read('new.txt')).toBe('New.\n');
  });
});
