// One run of each kind, and the world in which they start and go on. A stored fixture relies on the names of these
// tools and on what this model replies, so add to them, and change none.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

export const WORKSPACE = { 'README.md': 'Scratch.\n' };

export const DEFINITIONS = {
  'config.yaml': 'model: ollama/small\nsandbox: "off"\nlimits: {max_calls_per_turn: 3}\n',
  ...Object.fromEntries(
    ['architect', 'assistant', 'context', 'dev', 'po', 'review'].map((role) => [`agents/${role}.md`, 'Be brief.\n']),
  ),
  'workflows/part.yaml': `inputs: [{name: word}]
outputs: [say]
steps: [{name: say, inputs: {word: input.word}, decide: word + "!", human_gate: true}]`,
  'workflows/survey.js': `export const meta = { workflows: ['part'] }
const seen = await parallel(['a', 'b'].map((label) => () => agent('Do: read.', { label, agentType: 'review' })))
return [seen, await workflow('part', { word: 'script' })]`,
};

const agent = (task, more = '') => `{name: ${task}, agent: review, prompt: "Do: ${task}."${more}}`;
const steps = (...list) => `steps: [${list.join(', ')}]\n`;
const FAN_OUT = `inputs: [{name: words, type: "string[]", default: [café, thé]}]
outputs: [each]
${steps(
  '{name: both, parallel: [{name: pause, wait: 0}, {name: echo, script: {command: echo, args: [hi]}}]}',
  '{name: each, for_each: {items: input.words}, workflow: part, args: {word: "{{ item }}"}}',
)}`;

/** A run is stored at its first stop, or at its end if it `ends`. With `cut`, its tool is cut short first. */
export const RUNS = {
  succeeded: { workflow: FAN_OUT, ends: true },
  cancelled: { workflow: steps(agent('terminate')) },
  failed: { workflow: steps(agent('read'), '{name: shaky, invoke: {tool: shaky}}') },
  human_gate: { workflow: FAN_OUT },
  script: { workflow: `outputs: [survey]\n${steps('{name: survey, workflow: survey}')}` },
  inside_a_turn: { workflow: steps(agent('call', ', workflows: [part]')) },
  ask: {
    workflow: `outputs: [plan, colour]\n${steps('{name: plan, agent: dev}', '{name: colour, ask: Which?}')}`,
    answers: { plan: { text: 'A plan.', usd: 0.1 } },
  },
  merge: { workflow: steps('{name: write, agent: dev, prompt: "Do: write.", isolation: worktree}') },
  max_visits: {
    workflow: steps(`{name: spin, max_visits: 2, inputs: {n: {ref: spin, required: false}},
      decide: "dyn(n) == null ? 'i' : n + 'i'",
      conditions: [{on_result: iii, next: null}, {on_result: default, next: spin}]}`),
  },
  max_calls: { workflow: steps(agent('dawdle')) },
  needs_input: { workflow: steps(agent('hesitate')) },
  no_route: { workflow: steps(agent('waver', ', conditions: [{on_result: approved, next: null}]')) },
  truncated: { workflow: steps(agent('ramble')) },
  quota: { workflow: steps(agent('spend')) },
  budget: { workflow: `budget: {agent_turns: 1}\n${steps(agent('read'), agent('think'))}` },
  interrupted: { workflow: steps('{name: ship, invoke: {tool: ship}}'), cut: 'and resumed' },
  stopped: { workflow: steps(agent('read'), '{name: slow, invoke: {tool: slow}}'), cut: 'by a signal' },
  killed: { workflow: steps(agent('read'), '{name: slow, invoke: {tool: slow}}'), cut: 'by death' },
};

const READ = ['read_file', { path: 'README.md' }];
const DONE = ['finalize', { result: 'approved' }];
const CALLS = {
  read: [READ],
  dawdle: [READ, READ, READ, READ],
  call: [READ, ['wf_part', { word: 'tool' }]],
  write: [['write_file', { path: 'new.txt', content: 'New.\n' }]],
  terminate: [['finalize', { status: 'terminate' }]],
};

function choiceFor(task, turn, isKind) {
  if (!isKind && task === 'ramble') return { delta: { content: 'And so' }, finish_reason: 'length' };
  if (!isKind && task === 'waver') return { delta: { content: 'Perhaps.' }, finish_reason: 'stop' };
  const [name, args] =
    !isKind && task === 'hesitate' ? ['finalize', { status: 'hold' }] : (CALLS[task]?.[turn] ?? DONE);
  const call = { index: 0, id: `call-${turn}`, type: 'function', function: { name, arguments: JSON.stringify(args) } };
  return { delta: { content: name === 'finalize' ? 'Done.' : '', tool_calls: [call] }, finish_reason: 'tool_calls' };
}

/** Until it `isKind`, the model and the tools make the trouble at which the runs are stored. */
export async function openWorld() {
  const world = { isKind: false, calls: 0, onSlow() {} };
  const server = createServer(async (request, response) => {
    const { messages } = await json(request);
    const [, task] = /Do: (\w+)\./.exec(JSON.stringify(messages));
    world.calls += 1;
    if (!world.isKind && task === 'spend') return response.writeHead(402).end('{"error": {"message": "No credit."}}');
    const choice = choiceFor(task, messages.filter(({ role }) => role === 'tool').length, world.isKind);
    const chunk = { choices: [choice], usage: { prompt_tokens: 100, completion_tokens: 10 } };
    response.writeHead(200, { 'content-type': 'text/event-stream', connection: 'close' });
    return response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  async function slow(_, { signal }) {
    if (world.isKind) return 'Done.';
    setImmediate(() => world.onSlow());
    await once(signal, 'abort');
    throw signal.reason;
  }
  const shaky = () => (world.isKind ? 'Done.' : Promise.reject(new Error('Not yet.')));
  return Object.assign(world, {
    env: { OLLAMA_BASE_URL: `http://127.0.0.1:${server.address().port}` },
    tools: { shaky: { run: shaky }, slow: { run: slow }, ship: { run: slow, once: true } },
    close: () => server.close(),
  });
}

export const BY = { by: 'tester' };

function goOn(project, { run, holds: [hold] }) {
  if (hold?.kind === 'ask') return project.answer(run, 'blue', BY);
  if (hold?.kind === 'human_gate' || hold?.kind === 'merge') return project.approve(run, { ...BY, at: hold.address });
  if (hold?.kind === 'budget') return project.resume(run, { ...BY, budget: { agent_turns: 2 } });
  return project.resume(run, { ...BY, feedback: hold?.kind === 'needs_input' ? 'Go on.' : undefined });
}

export async function finish(project, run) {
  for (let stops = 0; stops < 5; stops++) {
    const summary = await project.summary(run);
    if (summary.status === 'succeeded' || summary.status === 'cancelled') return;
    await goOn(project, summary);
  }
}

/** What a person sees of a run, less its times. */
export async function seen(project, run) {
  const { status, outputs, holds, error, usage, steps: all } = await project.show(run);
  return {
    status,
    outputs,
    holds: holds.map(({ address, reason }) => `${address} ${reason}`),
    error: error?.code ?? null,
    tokens: usage.input_tokens,
    steps: all.map((step) => `${step.address} ${step.status}`),
  };
}
