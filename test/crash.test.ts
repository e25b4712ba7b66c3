import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { createAgent } from '../src/agents/agent.ts';
import { HeddleError } from '../src/program/errors.ts';
import { assembleProject } from '../src/project/project.ts';
import { openStore } from '../src/store/sqlite.ts';
import { decide, FILES, modelOf, toolsOf } from './crash.fixture.ts';
import { scratch } from './scratch.ts';

// The turn loop is the real one. Only the model behind it is not.
const models = vi.hoisted(() => ({ current: undefined }));
vi.mock('../src/agents/providers/models.ts', () => ({ openModel: async () => models.current }));

const DEATH = new HeddleError('STORE-001', 'The process has died.');
const WORK = ['model', 'tool', 'command'];

/** Reads what reaches the disk: which work has finished, and what was reserved for calls that never did. */
function bookkeeper(logged) {
  /** How long the log was when each piece of work had finished. */
  const finished = new Map();
  const open = new Map();
  const lost = { usd: 0, input_tokens: 0, output_tokens: 0 };
  function read({ event }) {
    const key = `${event.address} ${event.key}`;
    if (event.type === 'effect.started' && event.reserved) open.set(key, event.reserved);
    if (event.type === 'effect.finished' && WORK.includes(event.kind)) {
      const [id] = /work:[\w-]+/.exec(JSON.stringify(event.value)) ?? [];
      if (!finished.has(id)) finished.set(id, logged().length);
      open.delete(key);
    }
    if (event.type !== 'run.resumed') return;
    for (const reserved of open.values()) for (const name of Object.keys(lost)) lost[name] += reserved[name];
    open.clear();
  }
  return { finished, lost, read };
}

/** `fate(commit)` is `kill` to die in place of a commit, or `interrupt` for Ctrl-C just after it. */
async function live(place, fate) {
  const log = path.join(place.dir, 'work.log');
  fs.writeFileSync(log, '');
  const logged = () => fs.readFileSync(log, 'utf8').split('\n').slice(0, -1);
  const work = (id) => {
    fs.appendFileSync(log, `work:${id}\n`);
    return `work:${id}`;
  };
  const { finished, lost, read } = bookkeeper(logged);
  const counts = { commits: 0, stops: 0 };
  let interrupt;
  let run;
  const mortal = (lease) => ({
    ...lease,
    async append(batch) {
      const blow = fate(++counts.commits);
      if (blow) counts.stops += 1;
      if (blow === 'kill') throw DEATH;
      await lease.append(batch);
      batch.entries.forEach(read);
      run ??= batch.summary.run;
      if (blow === 'interrupt') interrupt.abort();
    },
  });
  const real = openStore(place.env.HEDDLE_HOME);
  const store = {
    ...real,
    create: async (fresh) => mortal(await real.create(fresh)),
    claim: async (id) => mortal(await real.claim(id)),
  };
  models.current = modelOf(work);
  const tools = toolsOf(work, (id) => finished.has(id));
  const project = assembleProject({ ...place.options, tools }, { store, agent: createAgent(place.options) });

  for (let status = 'new'; !['succeeded', 'failed', 'cancelled'].includes(status); ) {
    interrupt = new AbortController();
    await goOn(project, run, { signal: interrupt.signal }).catch((error) => {
      if (error !== DEATH) throw error;
    });
    status = run ? (await project.summary(run)).status : 'new';
    expect(counts.commits, 'the run makes progress').toBeLessThan(2000);
  }
  const [detail, verdict] = [await project.show(run), await project.verify(run)];
  const decisions = [];
  for await (const event of project.events(run)) {
    if (event.type === 'hold.released') decisions.push(`${event.decision.kind} ${event.address}`);
  }
  project.close();
  const again = logged().filter((id, index) => index >= finished.get(id));
  return { ...counts, logged: logged(), again, decisions, ending: endingOf(detail, lost, verdict) };
}

async function goOn(project, run, options) {
  if (!run) return project.run('everything', options);
  const { status, holds } = await project.summary(run);
  return status === 'held' ? decide(project, run, holds[0], options) : project.resume(run, options);
}

function endingOf({ status, error, outputs, usage, steps }, lost, verdict) {
  const spent = Object.keys(lost).map((name) => (usage[name] - lost[name]).toFixed(6));
  const path = steps.map((step) => `${step.address} ${step.status} ${step.result} ${step.attempts} ${step.warnings}`);
  return { status, error, outputs, spent, turns: usage.agent_turns, path: path.toSorted(), verified: verdict.ok };
}

/** Gives the undisturbed run, and the way to run it again with some fate and compare the two. */
async function rehearsal() {
  const place = scratch(FILES);
  // Outside a repository no stop waits for git, which keeps hundreds of runs quick.
  fs.rmSync(path.join(place.dir, '.git'), { recursive: true });
  const calm = await live(place, () => undefined);
  async function compare(label, fate) {
    const { ending, logged, again, decisions, stops } = await live(place, fate);
    expect(ending, label).toEqual(calm.ending);
    expect(again, `${label}: finished work that ran again`).toEqual([]);
    expect(new Set(logged), label).toEqual(new Set(calm.logged));
    const [resumes, others] = [true, false].map((is) => decisions.filter((one) => one.startsWith('resume') === is));
    expect(others, label).toEqual(calm.decisions);
    const shipped = logged.filter((id) => id.startsWith('work:ship'));
    expect(shipped.length, `${label}: a person allows each repeat`).toBeLessThanOrEqual(1 + resumes.length);
    return stops;
  }
  return { calm, compare };
}

test('the undisturbed run goes through every construct, and does each piece of work once', async () => {
  const { calm } = await rehearsal();
  expect(calm.ending).toMatchObject({ status: 'succeeded', verified: true, turns: 4 });
  expect(calm.ending.spent).toEqual(['0.012000', '10000.000000', '1000.000000']);
  expect(calm.decisions).toEqual([
    'approve plan#1/wf_inspect#1/look#1',
    'reject plan#1',
    'approve plan#2/wf_inspect#1/look#1',
    'approve plan#2',
    'answer colour#1',
    'answer build#1[0]/sign#1',
    'approve ship#1',
  ]);
  expect(calm.logged).toEqual(expect.arrayContaining(['work:rub-right-2', 'work:lint', 'work:recover']));
  expect([calm.logged.length, new Set(calm.logged).size]).toEqual([28, 28]);
});

test.each(['kill', 'interrupt'])('a %s at any commit changes nothing but a lost reservation', async (blow) => {
  const { calm, compare } = await rehearsal();
  // Work that runs side by side may share a commit or not, so it goes on until a run ends before its blow.
  let commit = 1;
  while (await compare(`${blow} at commit ${commit}`, (n) => n === commit && blow)) commit += 1;
  expect(commit).toBeGreaterThan(calm.commits - 5);
});

test('nor do many blows in one run', async () => {
  const { compare } = await rehearsal();
  for (const period of [4, 5, 6, 7]) {
    const fate = (n) => n % period === 0 && (n % 3 === 0 ? 'interrupt' : 'kill');
    expect(await compare(`a blow every ${period} commits`, fate)).toBeGreaterThan(5);
  }
});
