// Two runs: one with every construct, and one that meets every kind of trouble. Each piece of their work has an id of
// its own, which it logs and gives as its result.
import { sha256 } from '../src/program/digest.ts';

export const FILES = {
  '.heddle/config.yaml': 'model: ollama/model\nsandbox: "off"\n',
  'work.sh': '#!/bin/sh\necho "work:$1" >> work.log\necho "work:$1"\n',
  everything: `
inputs: [{name: parts, type: "string[]", default: [left, middle, right]}]
outputs: [plan, colour, build, checks, review, ship]
steps:
  - {name: plan, agent: architect, prompt: Plan., tools: [note], workflows: [inspect], human_gate: true}
  - {name: colour, ask: Which colour?}
  - name: build
    for_each: {items: input.parts, as: part, concurrency: 2}
    workflow: polish
    args: {part: "{{ part }}"}
  - name: checks
    parallel:
      - {name: pause, wait: 0.001}
      - {name: lint, script: {command: ./work.sh, args: [lint]}}
      - {name: shaky, workflow: shaky, retry: {attempts: 2}}
  - name: review
    agent: review
    prompt: Review.
    continue: review
    tools: [note]
    conditions: [{on_result: rejected, next: review}, {on_result: approved, next: ship}]
  - {name: ship, human_gate: {before: true}, invoke: {tool: ship, args: {id: "ship-{{ colour }}"}}}
`,
  inspect: `
inputs: [{name: what}]
outputs: [look]
steps: [{name: look, invoke: {tool: note, args: {id: "look-{{ input.what }}"}}, human_gate: true}]
`,
  polish: `
inputs: [{name: part}]
outputs: [rub, sign]
steps:
  - name: round
    inputs: {before: {ref: round, required: false}}
    decide: "dyn(before) == null ? 1 : int(before) + 1"
    returns: integer
  - {name: rub, invoke: {tool: note, args: {id: "rub-{{ input.part }}-{{ round }}"}}}
  - name: again
    inputs: {round: round, part: input.part}
    decide: round < 2 && part != "middle"
    conditions: [{on_result: "true", next: round}, {on_result: "false", next: sign}]
  - {name: sign, inputs: {part: input.part}, when: part == "left", ask: Sign it?}
`,
  shaky: `
steps:
  - {name: first, invoke: {tool: note, args: {id: first}}}
  - {name: second, invoke: {tool: stumble}}
`,
  trouble: `
budget: {agent_turns: 2}
steps:
  - name: unsure
    agent: review
    prompt: Hesitate.
    tools: []
    timeout_minutes: 5
  - {name: once, workflow: ponder, cache: true}
  - {name: twice, workflow: ponder, cache: true}
  - name: spin
    max_visits: 2
    inputs: {before: {ref: spin, required: false}}
    decide: "dyn(before) == null ? '1' : before + '1'"
    conditions: [{on_result: "111", next: tolerant}, {on_result: default, next: spin}]
  - name: tolerant
    allow_failures: true
    parallel:
      - {name: broken, invoke: {tool: note, args: {id: broken}}, returns: integer}
      - {name: fed, inputs: {text: {exec: [./work.sh, input]}}, decide: text}
  - {name: fragile, concurrency: 1, parallel: [{name: call, workflow: shaky}, {name: after, wait: 0}]}
  - {name: doomed, workflow: inspect, args: {what: last}}
`,
  ponder: 'steps: [{name: think, agent: review, prompt: Ponder., tools: []}]',
};

const REPLY = 'Go ahead.';
/** A command's time, and what `write_file` says, which differs when a crash makes it repeat. */
const UNSTEADY = /after [\d.]+ s|Created|Replaced/g;

/** A function of the whole conversation, so a resume that builds another one gets another id. */
function replyTo({ system, messages }) {
  const turn = messages.slice(messages.findLastIndex(({ role }) => role === 'user'));
  const id = sha256(JSON.stringify([system, messages]).replaceAll(UNSTEADY, '')).slice(0, 8);
  const note = (name) => ['note', { id: `${name}-${id}` }];
  const finalize = (args) => [['finalize', args]];
  const [{ text }] = messages;
  const turns = {
    Plan: [[note('a'), note('b')], [['wf_inspect', { what: id }]], finalize({ result: 'approved' })],
    Review: [[note('c')], finalize({ result: turn.length === messages.length ? 'rejected' : 'approved' })],
    Hesitate: [finalize({ status: text.includes(REPLY) ? 'advance' : 'hold' })],
    Ponder: [finalize({})],
    Write: [[['write_file', { path: `work:${id}`, content: id }]], finalize({})],
  };
  const [, prompt] = /^(Plan|Review|Hesitate|Ponder|Write)\.$/m.exec(text);
  const calls = turns[prompt][turn.filter(({ role }) => role === 'assistant').length];
  return { id, calls: calls.map(([name, args], index) => ({ type: 'call', id: `${id}-${index}`, name, args })) };
}

/** `work(id)` logs a piece of work, and gives its result. */
export function modelOf(work) {
  return {
    name: 'ollama/model',
    price: () => ({ input: 1, output: 2 }),
    async call(request) {
      const { id, calls } = replyTo(request);
      const parts = [{ type: 'text', text: work(`model-${id}`) }, ...calls];
      return { kind: 'reply', finish: 'stop', parts, usage: { input_tokens: 1000, output_tokens: 100, usd: 0.0012 } };
    },
  };
}

export function toolsOf(work, isFinished) {
  return {
    note: { run: ({ id }) => work(id) },
    ship: { once: true, run: ({ id }) => work(id) },
    stumble: {
      run() {
        if (isFinished('work:stumble')) return work('recover');
        throw new Error(work('stumble'));
      },
    },
  };
}

/** What a person does at a hold. They send the first plan back, and turn the doomed call down. */
export function decide(project, run, { address: at, kind }, options) {
  if (kind === 'interrupted' || kind === 'max_visits') return project.resume(run, options);
  if (kind === 'needs_input') return project.resume(run, { ...options, feedback: REPLY });
  if (kind === 'budget') return project.resume(run, { ...options, budget: { agent_turns: 3 } });
  if (at.startsWith('doomed')) return project.reject(run, { ...options, at });
  if (kind === 'ask') return project.answer(run, 'blue', { ...options, at });
  if (at === 'plan#1') return project.reject(run, { ...options, at, feedback: 'Smaller steps.' });
  return project.approve(run, { ...options, at });
}
