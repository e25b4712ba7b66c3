// Each limit at its default, met and then passed, in a process with a small heap and a ceiling on CPU time.
import { expect, test } from 'vitest';
import { Recorder } from '../../src/engine/recorder.ts';
import { initialState } from '../../src/journal/fold.ts';
import { hasSandbox, scratch } from '../scratch.ts';

const MB = 2 ** 20;
const CAPPED = ['-c', 'ulimit -t 60; NODE_OPTIONS=--max-old-space-size=512 exec heddle "$@"', 'sh'];
const SCRIPT = '.heddle/workflows/w.js';

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const padded = (text, bytes) => text + 'x'.repeat(bytes - text.length);
const LEAF = 'steps: [{name: leaf, wait: 0}]';

/** For each: the amounts that are just within it and just past it, and the files that use so much. */
const CASES = {
  max_call_frames: [
    16,
    17,
    (frames) => ({
      files: Object.fromEntries(
        times(frames, (depth) => [
          depth ? `w${depth}` : 'w',
          depth === frames - 1 ? LEAF : `steps: [{name: down, workflow: w${depth + 1}}]`,
        ]),
      ),
    }),
  ],
  'max_file_mb of text': [8 * MB, 8 * MB + 1, (bytes) => ({ files: { w: padded(`${LEAF}\ndescription: `, bytes) } })],
  'max_file_mb of aliases': [
    7,
    8,
    (copies) => ({
      files: { w: `${LEAF}\nx-a: &a ${'x'.repeat(MB - 100)}\nx-b: [${times(copies, () => '*a').join()}]` },
    }),
  ],
  'max_file_mb of a script': [8 * MB, 8 * MB + 1, (bytes) => ({ files: { [SCRIPT]: padded('return 1 //', bytes) } })],
  max_output_mb: [
    16 * MB,
    16 * MB + 1,
    (bytes) => ({
      files: {
        w: `steps: [{name: say, returns: string, script: {command: sh, args: [-c, "yes | head -c ${bytes}"]}}]`,
      },
    }),
  ],
  max_calls_per_turn: [
    499,
    501,
    (calls) => ({
      files: { w: 'steps: [{name: look, agent: review}]' },
      answers: {
        look: { text: 'Seen.', calls: times(calls, () => ({ tool: 'read_file', args: { path: 'README.md' } })) },
      },
    }),
  ],
  script_agent_calls: [
    1000,
    1001,
    (calls) => ({
      files: { [SCRIPT]: `await parallel(Array.from({ length: ${calls} }, (_, n) => () => agent('Task ' + n)))` },
    }),
  ],
  script_items: [
    4096,
    4097,
    (items) => ({
      files: { [SCRIPT]: `try { await pipeline(Array(${items}).fill(1), (n) => n) } catch {}` },
    }),
  ],
  script_memory_mb: [
    56,
    65,
    (megabytes) => ({
      files: { [SCRIPT]: `try { Array.from({ length: ${megabytes} }, () => new Uint8Array(${MB})) } catch {}` },
    }),
  ],
  // These two are times, so they are set low, and met by far.
  script_cpu_seconds: [
    '1e3',
    'Infinity',
    (rounds) => ({
      files: { [SCRIPT]: `try { for (let n = 0; n < ${rounds}; n++); } catch {}` },
      limits: { script_cpu_seconds: 2 },
    }),
  ],
  script_minutes: [
    0,
    600_000,
    (delay_ms) => ({
      files: { [SCRIPT]: `try { await agent('Wait.') } catch {}` },
      answers: { '*': { text: 'Done.', delay_ms } },
      limits: { script_minutes: delay_ms ? 0.01 : 240 },
    }),
  ],
};

async function capped({ files, answers = { '*': { text: 'Done.' } }, limits = {} }) {
  const place = scratch({ ...files, '.heddle/config.yaml': JSON.stringify({ limits }) });
  const { stdout, stderr } = await place.exec('sh', ...CAPPED, 'run', 'w', ...place.answers(answers), '--json');
  expect(stdout, stderr.slice(-2000)).not.toBe('');
  expect(stdout.length + stderr.length).toBeLessThan(MB);
  return { place, ...JSON.parse(stdout) };
}

test.each(Object.keys(CASES))('%s can be met, and past it the refusal names it', async (name) => {
  const [within, past, using] = CASES[name];
  const [met, passed] = await Promise.all([capped(using(within)), capped(using(past))]);
  expect([met.status, met.error]).toEqual(['succeeded', undefined]);
  expect(passed.status).not.toBe('succeeded');
  expect(JSON.stringify([passed.error, passed.holds])).toContain(name.split(' ')[0]);
});

test('max_concurrent_agents work at once, and the next one waits', async () => {
  const files = { [SCRIPT]: `await parallel(Array.from({ length: 17 }, (_, n) => () => agent('Task ' + n)))` };
  const { place, run } = await capped({ files, answers: { '*': { text: 'Done.', delay_ms: 1000 } } });
  const lines = (await place.exec('heddle', 'trace', run)).stdout.trim().split('\n');
  const calls = lines.map((line) => JSON.parse(line).event).filter((event) => event?.kind === 'model');
  let working = 0;
  expect(Math.max(...calls.map(({ type }) => (working += type === 'effect.started' ? 1 : -1)))).toBe(16);
});

test.each([
  [
    'a command that prints a gigabyte',
    'succeeded',
    `steps: [{name: say, script: {command: sh, args: [-c, "yes a line of a log | head -c 1G"]}}]`,
  ],
  [
    'aliases that double forty times',
    undefined,
    `${LEAF}\nx-0: &a0 [x]\n${times(40, (n) => `x-${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join('\n')}`,
  ],
  ['brackets that open a million times', undefined, `steps: ${'['.repeat(MB)}`],
])('%s stays under the cap', async (_, status, w) => {
  const ending = await capped({ files: { w } });
  expect([ending.status, ending.error?.code]).toEqual([status, status ? undefined : 'PARSE-001']);
});

test.skipIf(!hasSandbox || process.platform !== 'linux')(
  'more arguments than bubblewrap takes get the fix',
  async () => {
    const w = JSON.stringify({ steps: [{ name: 'many', script: { command: 'true', args: times(9000, String) } }] });
    expect((await capped({ files: { w } })).error.message).toContain('through "stdin"');
  },
);

test('a run with more values than one string can hold is still committed when it stops', async () => {
  const output = 'x'.repeat(16 * MB);
  const state = initialState({ budget: {}, notices: [], inputs: { outputs: times(33, () => output) } });
  const batches = [];
  const recorder = new Recorder(state, { append: async (batch) => void batches.push(batch) }, () => {});
  recorder.emit('', { type: 'run.stopped', status: 'held' });
  await recorder.sync();
  expect(batches.map(({ entries, snapshot }) => [entries.length, snapshot])).toEqual([[1, undefined]]);
});
