import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { createAgent } from '../src/agents/agent.ts';
import { FILES, modelOf } from './crash.fixture.ts';
import { live } from './mortal.fixture.ts';
import { scratch } from './scratch.ts';

// The turn loop is the real one. Only the model behind it is not.
const models = vi.hoisted(() => ({ current: undefined }));
vi.mock('../src/agents/providers/models.ts', () => ({ openModel: async () => models.current }));

/** Gives the undisturbed run, and the way to run it again with some fate and compare the two. */
async function rehearsal(workflow) {
  const place = scratch(FILES);
  // Outside a repository no stop waits for git, which keeps hundreds of runs quick.
  fs.rmSync(path.join(place.dir, '.git'), { recursive: true });
  const agentOf = (work) => {
    models.current = modelOf(work);
    return createAgent(place.options);
  };
  const calm = await live({ place, workflow, agentOf }, () => undefined);
  async function compare(label, fate) {
    const { ending, logged, again, blows, repeats } = await live({ place, workflow, agentOf }, fate);
    expect(ending, label).toEqual(calm.ending);
    expect(again, `${label}: finished work that ran again`).toEqual([]);
    expect(new Set(logged), label).toEqual(new Set(calm.logged));
    const shipped = logged.filter((id) => id.startsWith('work:ship'));
    expect(shipped.length, `${label}: a person allows each repeat of a once tool`).toBeLessThanOrEqual(1 + repeats);
    return blows;
  }
  return { calm, compare };
}

describe.each([
  {
    workflow: 'everything',
    pieces: 28,
    ending: { status: 'succeeded', turns: 4, spent: [0.012, 10_000, 1000] },
    story: [
      'approve plan#1/wf_inspect#1/look#1',
      'reject plan#1',
      'approve plan#2/wf_inspect#1/look#1',
      'approve plan#2',
      'answer colour#1',
      'answer build#1[0]/sign#1',
      'approve ship#1',
    ],
  },
  {
    workflow: 'trouble',
    pieces: 9,
    ending: { status: 'cancelled', turns: 3, spent: [0.0036, 3000, 300] },
    story: [
      'resume unsure#1',
      'resume once#1/think#1',
      'resume spin#3',
      'failed fragile#1/call#1/second#1',
      'reject doomed#1/look#1',
    ],
  },
])('a run of $workflow', ({ workflow, pieces, ending, story }) => {
  test('left alone, does each piece of its work once', async () => {
    const { calm } = await rehearsal(workflow);
    expect(calm.ending).toMatchObject({ ...ending, story, verified: true });
    expect([calm.logged.length, new Set(calm.logged).size]).toEqual([pieces, pieces]);
  });

  test.each(['kill', 'interrupt'])(
    'ends the same, a lost reservation aside, after one %s at any commit',
    async (blow) => {
      const { calm, compare } = await rehearsal(workflow);
      // Work that runs side by side may share a commit or not, so this goes on until a run ends before its blow.
      let commit = 1;
      while (await compare(`${blow} at commit ${commit}`, (n) => n === commit && blow)) commit += 1;
      expect(commit).toBeGreaterThan(calm.commits - 5);
    },
  );

  test('ends the same after many blows', async () => {
    const { compare } = await rehearsal(workflow);
    for (const period of [4, 5, 6, 7]) {
      const fate = (n) => n % period === 0 && (n % 3 === 0 ? 'interrupt' : 'kill');
      expect(await compare(`a blow every ${period} commits`, fate)).toBeGreaterThan(1);
    }
  });
});
