import fs from 'node:fs';
import path from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { openProject } from '../../src/project/project.ts';
import { scratch } from '../scratch.ts';
import { dice, scaled } from './scale.ts';

const SHIP = `
outputs: [ship]
steps:
  - {name: pack, invoke: {tool: echo, args: {text: ${'parcel '.repeat(200)}}}}
  - {name: label, invoke: {tool: echo, args: {text: fragile}}, human_gate: true}
  - {name: ship, invoke: {tool: echo, args: {text: "{{ pack }} is {{ label }}, to the harbour"}}}
`;

/** A held run, and the way to approve it in a store that holds some bytes. Gives the work that this did. */
async function heldRun() {
  const place = scratch({ w: SHIP });
  fs.rmSync(path.join(place.dir, '.git'), { recursive: true });
  const file = path.join(place.env.HEDDLE_HOME, 'heddle.db');
  async function attempt(act) {
    const work = [];
    const project = openProject({ ...place.options, tools: { echo: { run: ({ text }) => work.push(text) && text } } });
    const outcome = await act(project).catch((error) => ({ thrown: error }));
    project.close();
    return { ...outcome, work };
  }
  const { run } = await attempt((project) => project.run('w'));
  const sound = fs.readFileSync(file);
  function approveIn(bytes) {
    for (const suffix of ['-wal', '-shm']) fs.rmSync(file + suffix, { force: true });
    fs.writeFileSync(file, bytes);
    return attempt((project) => project.approve(run));
  }
  return { place, file, run, sound, approveIn };
}

test('a damaged store is refused, or does just what a sound one does', async () => {
  const { sound, approveIn } = await heldRun();
  const { work: right } = await approveIn(sound);
  const roll = dice('damage');
  const used = [...sound.keys()].filter((at) => sound[at] !== 0);
  const anywhere = () => used[roll(used.length)];
  const harms = [
    (bytes, at) => bytes.fill(bytes[at] ^ (1 << roll(8)), at, at + 1),
    (bytes, at) => bytes.fill(bytes[at] ^ 1, at, at + 1),
    (bytes, at) => bytes.fill(0, at - (at % 512), at - (at % 512) + 512),
    (bytes, at) => bytes.subarray(0, at),
  ];
  const wrong = [];
  for (let round = 0; round < scaled(200, 10_000); round++) {
    const [harm, at] = [round % harms.length, anywhere()];
    const { thrown, status, work } = await approveIn(harms[harm](Buffer.from(sound), at));
    const isClear = thrown ? ['STORE-001', 'RUN-011'].includes(thrown.code) : status === 'succeeded';
    if (!isClear || work.some((text) => text !== right[0])) wrong.push({ harm, at, status, thrown: thrown?.stack });
  }
  expect(wrong).toEqual([]);
});

test('a store from a newer version is refused by each command, and stays as it is', async () => {
  const { place, file, run } = await heldRun();
  place.write('other', 'steps: [{name: mark, script: {command: touch, args: [x.txt]}}]');
  new Database(file).exec('PRAGMA user_version = 2').close();
  const before = fs.readFileSync(file);
  for (const words of [['run', 'other'], ['runs'], ['approve', run], ['verify', run], ['prune', '--older-than', '0']]) {
    const { exit, error } = await place.heddle(...words);
    expect([exit, error.code, error.message]).toEqual([2, 'STORE-001', expect.stringContaining('Upgrade Heddle')]);
  }
  expect([fs.readFileSync(file).equals(before), place.exists('x.txt')]).toEqual([true, false]);
});
