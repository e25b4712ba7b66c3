// Drives a run to its end through a store that may die at any commit, and reports all that happened on the way.
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { HeddleError } from '../src/program/errors.ts';
import { assembleProject } from '../src/project/project.ts';
import { openStore } from '../src/store/sqlite.ts';
import { decide, toolsOf } from './crash.fixture.ts';

const DEATH = new HeddleError('STORE-001', 'The process has died.');
const WORK = ['model', 'tool', 'command'];
/** These deaths need no disk, and thousands of syncs would take most of the time. */
const QUICK_FOLDER = fs.existsSync('/dev/shm') ? '/dev/shm' : tmpdir();

/** Keeps the log of work, and reads what reaches the store: what has finished, and what was reserved in vain. */
function bookkeeper(log) {
  fs.writeFileSync(log, '');
  const logged = () => fs.readFileSync(log, 'utf8').split('\n').slice(0, -1);
  const work = (id) => {
    fs.appendFileSync(log, `work:${id}\n`);
    return `work:${id}`;
  };
  /** How long the log was when each piece of work had finished. */
  const finished = new Map();
  const open = new Map();
  const books = { logged, work, finished, lost: { usd: 0, input_tokens: 0, output_tokens: 0 }, story: [], repeats: 0 };
  function read({ event }) {
    const { type, address, key } = event;
    if (type === 'run.started') books.run = event.start.run;
    if (type === 'run.stopped' && event.status === 'failed') books.story.push(`failed ${event.error.address}`);
    if (type === 'hold.released' && key.includes(':again:')) books.repeats += 1;
    else if (type === 'hold.released') books.story.push(`${event.decision.kind} ${address}`);
    if (type === 'effect.started' && event.reserved) open.set(`${address} ${key}`, event.reserved);
    if (type === 'effect.finished' && WORK.includes(event.kind)) {
      const [id] = /work:[\w-]+/.exec(JSON.stringify(event.value)) ?? [];
      if (!id) throw new Error(`A piece of work has lost its result: ${JSON.stringify(event)}`);
      if (!finished.has(id)) finished.set(id, logged().length);
      open.delete(`${address} ${key}`);
    }
    if (type !== 'run.resumed') return;
    for (const reserved of open.values())
      for (const name of Object.keys(books.lost)) books.lost[name] += reserved[name];
    open.clear();
  }
  return { books, read };
}

export function mortalStore(home, append) {
  const real = openStore(home);
  const mortal = (lease) => ({ ...lease, append: (batch) => append(batch, lease) });
  return {
    ...real,
    create: async (fresh) => mortal(await real.create(fresh)),
    claim: async (run) => mortal(await real.claim(run)),
  };
}

function endingOf({ status, error, reason, outputs, usage, steps }, { lost, story }, { ok: verified }) {
  const spent = Object.keys(lost).map((name) => Number((usage[name] - lost[name]).toFixed(6)));
  const lines = steps.map((step) =>
    [step.address, step.status, step.result, step.attempts, ...step.warnings].join(' '),
  );
  return { status, error, reason, outputs, spent, turns: usage.agent_turns, story, steps: lines.toSorted(), verified };
}

/** `fate(commit)` is `kill` to die in place of that commit, or `interrupt` for Ctrl-C just after it. */
export async function live({ place, workflow, agentOf }, fate) {
  const home = fs.mkdtempSync(path.join(QUICK_FOLDER, 'heddle-crash-'));
  const { books, read } = bookkeeper(path.join(place.dir, 'work.log'));
  const { finished, work } = books;
  let [commits, blows] = [0, 0];
  let interrupt;
  const store = mortalStore(home, async (batch, lease) => {
    const blow = fate(++commits);
    if (blow) blows += 1;
    if (blow === 'kill') throw DEATH;
    await lease.append(batch);
    batch.entries.forEach(read);
    if (blow === 'interrupt') interrupt.abort();
  });
  const tools = toolsOf(work, (id) => finished.has(id));
  const options = { cwd: place.dir, env: { ...place.env, HEDDLE_HOME: home }, tools };
  const project = assembleProject(options, { store, agent: agentOf(work) });
  const goOn = (summary, how) => {
    if (!summary) return project.run(workflow, how);
    const { run, status, holds } = summary;
    return status === 'held' ? decide(project, run, holds[0], how) : project.resume(run, how);
  };
  try {
    for (let summary; summary?.status !== 'succeeded' && summary?.status !== 'cancelled'; ) {
      if (commits > 1000) throw new Error(`The run makes no progress: ${JSON.stringify(summary)}`);
      interrupt = new AbortController();
      await goOn(summary, { signal: interrupt.signal }).catch((error) => error === DEATH || Promise.reject(error));
      summary = books.run && (await project.summary(books.run));
    }
    const ending = endingOf(await project.show(books.run), books, await project.verify(books.run));
    const logged = books.logged();
    const again = logged.filter((id, index) => index >= finished.get(id));
    return { ending, logged, again, commits, blows, repeats: books.repeats };
  } finally {
    project.close();
    fs.rmSync(home, { recursive: true, force: true });
  }
}
