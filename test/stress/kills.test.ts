import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { openProject } from '../../src/project/project.ts';
import { hasSandbox, scratch } from '../scratch.ts';
import { ANSWERS, eventsOf, expectWhole, FILES, nextCommand } from './gauntlet.fixture.ts';
import { dice, scaled } from './scale.ts';

const LANES = scaled(2, 8);
const KILLS = scaled(40, 1000);

function kill(victim) {
  try {
    process.kill(victim, 'SIGKILL');
  } catch {
    // It has just ended by itself.
  }
}

/** Kills a command soon after some line of its progress, or while it starts. Gives whether it got that far. */
async function assault(place, words, roll) {
  const child = place.start('setsid', 'heddle', ...words);
  // With its group go the git processes that it has started, as when a job or a machine ends.
  const victim = roll(2) ? child.pid : -child.pid;
  let [lines, said, timer] = [roll(7), ''];
  const strike = (ms) => (timer = setTimeout(() => kill(victim), roll(ms)));
  if (lines === 0) strike(300);
  child.stdout.on('data', (chunk) => (said += chunk));
  createInterface(child.stderr).on('line', (line) => {
    said += `${line}\n`;
    if (--lines === 0) strike(60);
  });
  child.on('exit', () => {
    lines = -1;
    clearTimeout(timer);
  });
  const [exit] = await once(child, 'close');
  expect([null, 0, 3], `heddle ${words.join(' ')}\n${said}`).toContain(exit);
  return exit === null;
}

async function lane(number, place, hits) {
  const project = openProject(place.options);
  onTestFinished(() => project.close());
  const roll = dice(`lane ${number}`);
  const flags = [...place.answers(ANSWERS), ...(number % 2 ? ['--worktree'] : [])];
  for (let before; hits.length < KILLS; ) {
    place.git('checkout', '-q', '.');
    let [summary, known] = [undefined, []];
    while (!['succeeded', 'failed', 'cancelled'].includes(summary?.status)) {
      const words = summary ? nextCommand(summary) : ['run', 'gauntlet', ...flags];
      const wasKilled = await assault(place, words, roll);
      const [newest] = await project.runs({ limit: 1 });
      summary = newest?.run === before ? undefined : newest;
      const events = summary ? await eventsOf(project, summary.run) : [];
      expect(events.slice(0, known.length), 'what was on disk is still there').toEqual(known);
      expect(summary?.status, 'a dead owner is noticed at once').not.toBe('running');
      if (wasKilled) hits.push(events.slice(known.length).findLast(({ type }) => type === 'step.started')?.kind);
      known = events;
    }
    await expectWhole(place, project, summary.run);
    before = summary.run;
  }
}

test.skipIf(!hasSandbox)(`${KILLS} kills lose nothing and repeat nothing finished`, { timeout: 0 }, async () => {
  const first = scratch(FILES);
  const others = Array.from({ length: LANES - 1 }, () => scratch(FILES, { HEDDLE_HOME: first.env.HEDDLE_HOME }));
  const hits = [];
  await Promise.all([first, ...others].map((place, number) => lane(number, place, hits)));
  const kinds = [...new Set(hits)].map((kind) => `${kind ?? 'none'} ${hits.filter((hit) => hit === kind).length}`);
  console.log(`${hits.length} kills, by the kind of step that the process had started last: ${kinds.join(', ')}`);
});
