// A run with every kind of step. Each piece of its work logs its name with a number that no other try has, and prints
// both, so the journal tells which try it took for the finished one.
import { expect } from 'vitest';

const work = (name) => `{command: ./work.sh, args: ["${name}"]}`;

export const FILES = {
  'work.log': '',
  'notes.txt': 'one\ntwo\nthree\nfour\nfive\nsix\nseven\n',
  'work.sh':
    '#!/bin/sh\nline="work:$1:$(od -An -N6 -tx1 /dev/urandom | tr -d " ")"\necho "$line" >> work.log\necho "$line"\n',
  '.heddle/config.yaml': 'merge: {verify: ["true"]}\nagents: {dev: {workflows: [inspect]}}\n',
  gauntlet: `
inputs: [{name: parts, type: "string[]", default: [left, middle, right]}]
outputs: {colour: colour, build: build, script: script.result}
steps:
  - {name: plan, agent: dev, human_gate: true}
  - {name: colour, ask: Which colour?}
  - name: build
    for_each: {items: input.parts, as: part, concurrency: 2}
    workflow: polish
    args: {part: "{{ part }}"}
  - name: checks
    parallel:
      - {name: pause, wait: 0.01}
      - {name: lint, script: ${work('lint')}}
      - {name: read, invoke: {tool: read_file, args: {path: notes.txt}}}
  - {name: script, workflow: survey}
  - {name: edits, parallel: [{name: top, agent: dev}, {name: bottom, agent: dev}]}
  - name: review
    agent: review
    conditions: [{on_result: rejected, next: review}, {on_result: approved, next: ship}]
  - {name: ship, human_gate: {before: true}, script: {command: ./work.sh, args: [ship], once: true}}
  - {name: done, end: {status: succeeded, message: Shipped.}}
`,
  inspect: `steps: [{name: look, script: ${work('look')}, human_gate: true}]`,
  polish: `
inputs: [{name: part}]
outputs: [round]
steps:
  - name: round
    inputs: {before: {ref: round, required: false}}
    decide: "dyn(before) == null ? 1 : int(before) + 1"
    returns: integer
  - {name: rub, script: ${work('rub-{{ input.part }}-{{ round }}')}}
  - name: again
    inputs: {round: round}
    decide: round < 2
    conditions: [{on_result: "true", next: round}, {on_result: "false", next: null}]
`,
  '.heddle/workflows/survey.js': `return await pipeline(['north', 'south'],
    (side) => agent('Look.', { label: side }),
    (seen, side) => agent(seen, { label: 'sum-' + side }))`,
};

const shell = (name) => ({ tool: 'shell', args: { command: `./work.sh ${name}` } });
const edit = (old_string, new_string) => ({ tool: 'edit_file', args: { path: 'notes.txt', old_string, new_string } });

export const ANSWERS = {
  plan: { text: 'A plan.', calls: [shell('before'), { tool: 'wf_inspect', args: {} }, shell('after')] },
  north: { text: 'Cold.', calls: [shell('north')] },
  south: { text: 'Warm.', calls: [shell('south')], delay_ms: 10 },
  top: { text: 'Edited.', calls: [edit('one', 'uno\ndos')] },
  bottom: { text: 'Edited.', calls: [edit('seven', 'siete\nocho')] },
  review: [
    { text: 'Not yet.', result: 'rejected' },
    { text: 'Good.', result: 'approved' },
  ],
  '*': { text: 'Seen.' },
};

const RUBS = ['left', 'middle', 'right'].flatMap((part) => [`rub-${part}-1`, `rub-${part}-2`]);
const PIECES = ['before', 'look', 'after', ...RUBS, 'lint', 'north', 'south', 'ship'];

/** The words of the command that takes a stopped run further. */
export function nextCommand({ run, status, holds: [hold] }) {
  if (status !== 'held' || hold.kind === 'interrupted') return ['resume', run];
  return [...(hold.kind === 'ask' ? ['answer', run, 'blue'] : ['approve', run]), '--at', hold.address];
}

export async function eventsOf(project, run) {
  const events = [];
  for await (const event of project.events(run)) events.push(event);
  return events;
}

const tries = (text) => [...text.matchAll(/work:([\w-]+):\w+/g)].map(([line, piece]) => ({ line, piece }));

/** However the run was treated on its way, this is how it has to end. */
export async function expectWhole(place, project, run) {
  const round = { round: 2 };
  const { status, error, outputs, usage, branch } = await project.summary(run);
  const read = (name) => (branch ? place.git('show', `${branch}:${name}`) : place.read(name));
  expect({ status, error, outputs, turns: usage.agent_turns }).toEqual({
    status: 'succeeded',
    outputs: { colour: 'blue', build: [round, round, round], script: ['Seen.', 'Seen.'] },
    turns: 9,
  });
  expect(await project.verify(run)).toMatchObject({ ok: true });
  expect(read('notes.txt')).toBe('uno\ndos\ntwo\nthree\nfour\nfive\nsix\nsiete\nocho\n');

  const events = await eventsOf(project, run);
  const ofType = (type) => events.filter((event) => event.type === type);
  const outcomes = ofType('effect.finished').filter(({ kind }) => kind === 'command' || kind === 'tool');
  const finished = new Set(tries(JSON.stringify(outcomes)).map(({ line }) => line));
  const logged = tries(read('work.log'));
  const lastTries = PIECES.map((name) => logged.findLast(({ piece }) => piece === name)?.line);
  expect(finished, 'each piece finished once, and was not tried again').toEqual(new Set(lastTries));

  const released = ofType('hold.released');
  const decided = released.filter(({ decision }) => decision.kind !== 'resume').map(({ address }) => address);
  expect(decided).toEqual(['plan#1/wf_inspect#1/look#1', 'plan#1', 'colour#1', 'ship#1']);
  const shipped = logged.filter(({ piece }) => piece === 'ship').length;
  expect(shipped, 'a person allows each repeat').toBeLessThanOrEqual(1 + released.length - decided.length);
}
