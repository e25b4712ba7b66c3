import { expect, test } from 'vitest';
import { codes, finding, on, RUN, steps } from '../check.fixture.ts';

const SHIP = `name: ship, ${RUN}`;
const GATED = 'name: plan, agent: review, human_gate: true';

test.each([
  ['a next to nowhere', steps(`name: a, ${RUN}, next: nowhere`), ['FLOW-001']],
  ['a misspelt next, once', steps(`name: a, ${RUN}, next: shpi`, SHIP), ['FLOW-001']],
  ['an unreachable step', steps(`name: a, ${RUN}, next: null`, SHIP), ['FLOW-002w']],
  ['a step below an end', steps('name: a, end: {status: succeeded}', SHIP), ['FLOW-002w']],
  ['a name used twice', steps(SHIP, SHIP), ['FLOW-003']],
  ['a reserved name', steps(`name: task, ${RUN}`), ['FLOW-003']],
  ['a branch name used twice', steps(`name: a, parallel: [{${SHIP}}, {${SHIP}}]`), ['FLOW-003']],
  ['names that objects have', steps(`name: constructor, ${RUN}`, `name: toString, ${RUN}, inputs: [constructor]`), []],
  ["a name unlike the file's", `name: other\n${steps(SHIP)}`, ['PARSE-002']],
  [
    'a result routed twice',
    steps(`${SHIP}, conditions: [{on_result: pass, next: null}, {on_result: pass, next: null}]`),
    ['FLOW-004'],
  ],
  ['an endless loop', steps(`name: a, ${RUN}`, `name: b, ${RUN}, next: a`), ['FLOW-005']],
  ['a loop left when exhausted', steps(`name: a, ${RUN}, next: a, ${on({ exhausted: null })}`), []],
  [
    'one endless branch',
    steps(`name: a, ${RUN}, ${on({ pass: null, fail: 'b' })}`, `name: b, ${RUN}, next: b`),
    ['FLOW-005w'],
  ],
  ['a verdict from a command', steps(`${SHIP}, ${on({ approved: null })}`), ['FLOW-006']],
  ['a verdict from a gated command', steps(`${SHIP}, human_gate: true, ${on({ approved: null, rejected: null })}`), []],
  [
    'a verdict from a fan-out',
    steps(`name: a, parallel: [{name: b, agent: review}], ${on({ approved: null })}`),
    ['FLOW-006'],
  ],
  ['skipped with no when', steps(`${SHIP}, ${on({ skipped: null, pass: null })}`), ['FLOW-006']],
  ['a word from a test', steps(`name: a, decide: 1 < 2, ${on({ yes: null, true: null })}`), ['FLOW-006']],
  [
    'a word that a choice never gives',
    steps(`name: a, decide: '1 < 2 ? "big" : "small"', ${on({ bgi: null, small: null })}`),
    ['FLOW-006'],
  ],
  ['any word from a constant', steps(`name: a, decide: '"big"', ${on({ big: null, small: null })}`), []],
  [
    'a branch that falls into another',
    steps(
      `name: a, agent: review, ${on({ rejected: 'b', approved: 'ship' })}`,
      `name: b, ${RUN}`,
      `name: c, ${RUN}`,
      SHIP,
    ),
    ['FLOW-007w'],
  ],
  [
    'branches that join on purpose',
    steps(`name: a, agent: review, ${on({ rejected: 'b', approved: 'ship' })}`, `name: b, ${RUN}, next: ship`, SHIP),
    [],
  ],
])('routes: %s', async (_, text, expected) => {
  expect(await codes(text)).toEqual(expected);
});

test.each([
  [
    'a rejection that goes back',
    steps(`name: look, ${RUN}`, `${GATED}, ${on({ approved: 'ship', rejected: 'look' })}`, SHIP),
    [],
  ],
  [
    'a redraft that goes on',
    steps(`${GATED}, ${on({ approved: 'ship', rejected: 'redo' })}`, 'name: redo, agent: dev, next: ship', SHIP),
    ['FLOW-006'],
  ],
  [
    'a redraft that returns',
    steps(
      `${GATED}, ${on({ approved: 'ship', rejected: 'redo', revise: 'redo' })}`,
      'name: redo, agent: dev, next: plan',
      SHIP,
    ),
    [],
  ],
  ['a failure that goes on', steps(`${GATED}, next: ship, ${on({ fail: 'ship' })}`, SHIP), ['FLOW-006']],
  ['exhaustion that goes on', steps(`${GATED}, next: ship, ${on({ exhausted: 'ship' })}`, SHIP), ['FLOW-006']],
  ['a skip that goes on', steps(`${GATED}, when: 1 < 2`, SHIP), ['FLOW-006']],
  [
    'a way round from further back',
    steps(
      `name: a, agent: review, ${on({ small: 'ship', big: 'plan' })}`,
      `${GATED}, ${on({ approved: 'ship', rejected: 'a' })}`,
      SHIP,
    ),
    ['FLOW-006'],
  ],
  ['a skipped step behind its own gate', steps(`name: a, ${RUN}, when: 1 < 2, human_gate: {before: true}`, SHIP), []],
  ['a yes or no that changes nothing', steps('name: ok, ask: Ship it, returns: boolean', SHIP), ['FLOW-006']],
  [
    'a yes or no that is routed',
    steps(`name: ok, ask: Ship it, returns: boolean, ${on({ true: 'ship', false: null })}`, SHIP),
    [],
  ],
  [
    'a yes or no that is read',
    steps('name: ok, ask: Ship it, returns: boolean', `${SHIP}, inputs: [ok], when: ok`),
    [],
  ],
])('gates: %s', async (_, text, expected) => {
  expect(await codes(text)).toEqual(expected);
});

test("a call's conditions follow its callee's results", async () => {
  const caller = steps(`name: a, workflow: child, ${on({ approved: null, fail: null })}`);
  expect(await codes({ caller, child: steps('name: b, agent: review') })).toEqual([]);
  expect(await finding({ caller, child: steps(SHIP) })).toMatchObject({
    code: 'FLOW-006',
    hint: 'Its results are: pass, fail.',
  });
});

test('a finding stands at the word at fault, and suggests the nearest', async () => {
  expect(await finding(steps(`name: a, next: shpi, ${RUN}`, SHIP))).toMatchObject({
    line: 2,
    column: 21,
    hint: 'Did you mean "ship"?',
  });
});

test('nothing is concluded from a part that the parser refused', async () => {
  expect(
    await codes(steps('name: a, agnet: dev, nxet: c', `name: b, ${RUN}, next: null`, `name: c, ${RUN}, inputs: [a.x]`)),
  ).toEqual(['PARSE-002', 'PARSE-002']);
});

test('a loop of thousands of steps, each of which passes on when it is exhausted, does not run out of memory', async () => {
  const routes = (at) => on({ approved: `s${at + 1}`, rejected: 's0', exhausted: `s${at + 1}` });
  const loop = Array.from({ length: 4000 }, (_, at) => `name: s${at}, agent: dev, ${routes(at)}`);
  expect(await codes(steps(...loop, 'name: s4000, agent: dev, inputs: [s3999]'))).toEqual(['WIRE-007w']);
});
