// PARITY=COUNT or PARITY=COUNT@FIRST_SEED chooses the programs. A failure prints its seed and its workflows.
import { afterAll, expect, test } from 'vitest';
import { compare } from './compare.ts';
import { openPlace } from './engine.ts';

const [COUNT, FIRST = 1] = (process.env.PARITY ?? '300').split('@').map(Number);
if (!(Number.isInteger(COUNT) && COUNT > 0 && Number.isInteger(FIRST)))
  throw new Error('Set PARITY to COUNT or COUNT@SEED.');
const BATCH = 100;

const KINDS = ['invoke', 'workflow', 'ask', 'decide', 'end', 'for_each', 'parallel'];
const EXPECTED = [
  ['agent', 'script', ...KINDS],
  KINDS.map((kind) => `${kind} in a fan-out`),
  ['succeeded', 'failed', 'cancelled', 'held'].map((status) => `a run that ends ${status}`),
  ['human_gate', 'ask', 'budget', 'max_visits', 'needs_input', 'no_route'].map((kind) => `a hold for ${kind}`),
  ['agent', 'invoke', 'workflow', 'parallel'].flatMap((kind) =>
    ['succeeded', 'failed'].map((status) => `a retried ${kind} that ${status}`),
  ),
  ['RUN-001', 'RUN-005', 'RUN-007', 'RUN-010', 'RUN-012'],
  ['a second visit', 'exhausted', 'skipped', 'loop', 'terminate', 'a failed run that is resumed'],
  ['approve', 'reject', 'reject with feedback', 'refused', 'a fourth rejection in a row'],
  ['a hold in a fan-out', 'an allowed failure', 'a strand that never starts'],
  ['calls side by side', 'a call that waits for others to settle'],
  ['a crash between turns', 'kill at a commit', 'interrupt at a commit', 'a lost reservation'],
  ['agent_turns', 'depth'].map((name) => `the bound on ${name}`),
].flat();

const place = openPlace();
afterAll(() => place.close());
const reached = new Set();
const note = (what) => reached.add(what);

const starts = Array.from({ length: Math.ceil(COUNT / BATCH) }, (_, index) => FIRST + index * BATCH);
test.each(starts)('the engine agrees with the reference model, from seed %i', async (start) => {
  for (let seed = start; seed < Math.min(start + BATCH, FIRST + COUNT); seed++) await compare(place, seed, note);
});

test.skipIf(COUNT < 300)('the programs reach every construct, hold and ending', () => {
  expect(EXPECTED.filter((what) => !reached.has(what))).toEqual([]);
});
