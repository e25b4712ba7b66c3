import assert from 'node:assert/strict';
import { best, report } from './lib/measure.js';
import { emptyNode, scratch } from './lib/scratch.js';

const CALLS = 1000;
const numbers = Array.from({ length: CALLS }, (_, n) => n);
const project = scratch({
  'answers.json': '{"*": {"text": "Seen."}}',
  'items.json': JSON.stringify({ items: numbers }),
  one: 'steps: [{name: look, agent: dev, prompt: Look.}]',
  line: `steps:\n${numbers.map((n) => `  - {name: s${n}, agent: dev, prompt: Look at ${n}.}\n`).join('')}`,
  fan: `inputs: [{name: items, type: "integer[]"}]
steps: [{name: look, agent: review, prompt: "Look at {{ item }}.", for_each: {items: input.items, concurrency: 16}}]`,
  '.heddle/workflows/one-js.js': "await agent('Look.')",
  '.heddle/workflows/line-js.js': `for (let n = 0; n < ${CALLS}; n++) await agent('Look at ' + n + '.')`,
  '.heddle/workflows/fan-js.js':
    "await pipeline(args.items, (item) => agent('Look at ' + item + '.', { agentType: 'review' }))",
});

const run =
  (name, turns, ...flags) =>
  () => {
    const { ms, stdout } = project.heddle(['run', name, '--answers', 'answers.json', '--json', ...flags]);
    assert.equal(JSON.parse(stdout).usage.agent_turns, turns);
    return ms;
  };

const start = await best({ empty: emptyNode, yaml: run('one', 1), script: run('one-js', 1) });
report({
  what: 'What a script adds to a run',
  value: start.script - start.yaml,
  limit: start.empty,
  basis: 'an empty Node process',
});

for (const [name, how, ...flags] of [
  ['line', 'one after another'],
  ['fan', 'side by side', '--args', '@items.json'],
]) {
  const { yaml, script } = await best(
    { yaml: run(name, CALLS, ...flags), script: run(`${name}-js`, CALLS, ...flags) },
    3,
  );
  report({ what: `1,000 agent() calls, ${how}`, value: script, limit: 1.5 * yaml, basis: '1.5x the same in YAML' });
}
