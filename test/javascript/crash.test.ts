import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { createAgent } from '../../src/agents/agent.ts';
import { FILES, modelOf } from '../crash.fixture.ts';
import { live } from '../mortal.fixture.ts';
import { PACKAGE, scratch } from '../scratch.ts';

const models = vi.hoisted(() => ({ current: undefined }));
vi.mock('../../src/agents/providers/models.ts', () => ({ openModel: async () => models.current }));

function stage() {
  const place = scratch({
    'work.sh': FILES['work.sh'],
    '.gitignore': 'work.log\n',
    '.heddle/config.yaml': 'model: anthropic/model\nsandbox: "off"\nmerge: {verify: [./work.sh, verify]}\n',
    '.heddle/workflows/w.js': String.raw`
      export const meta = { isolated: true }
      const written = await pipeline(['left', 'right'],
        (side) => agent('Ponder.\n' + side, { label: 'read-' + side }),
        (report, side) => agent('Write.\n' + report, { label: side, isolation: 'worktree' }))
      return agent('Ponder.\n' + written)`,
  });
  const changes = () => place.git('status', '--porcelain');
  return { place, changes, reset: () => place.git('clean', '-fdq') };
}

test.each(['kill', 'interrupt'])(
  'a pipeline with two writers ends the same after one %s at any commit',
  async (blow) => {
    const { place, changes, reset } = stage();
    const agentOf = (work) => {
      models.current = { ...modelOf(work), name: 'anthropic/model' };
      return createAgent(place.options);
    };
    async function rehearse(fate) {
      reset();
      return { ...(await live({ place, workflow: 'w', agentOf }, fate)), changed: changes() };
    }
    const calm = await rehearse(() => undefined);
    expect(calm.ending).toMatchObject({ status: 'succeeded', turns: 5, verified: true });
    expect(calm.changed.match(/work:/g)).toHaveLength(2);
    let commit = 0;
    for (let blows = 1; blows > 0; ) {
      const fatal = ++commit;
      const lived = await rehearse((n) => n === fatal && blow);
      expect(lived, `at commit ${commit}`).toMatchObject({ ending: calm.ending, changed: calm.changed, again: [] });
      ({ blows } = lived);
    }
    expect(commit).toBeGreaterThan(10);
  },
);

test('and after kill -9 at each program and each rename of its worktrees and merges', async () => {
  const { place, changes, reset } = stage();
  const writes = (name) => ({ text: name, calls: [{ tool: 'write_file', args: { path: name, content: name } }] });
  const answers = place.answers({ left: writes('l.txt'), right: writes('r.txt'), '*': { text: 'Seen.' } });
  const mortal = ['node', '--require', path.join(PACKAGE, 'test/writers/die.cjs'), path.join(PACKAGE, 'bin/heddle.js')];
  const seen = new Set();
  for (let moment = 1; ; moment++) {
    reset();
    const { exit, stderr } = await place.exec('env', `DIE_AT=${moment}`, ...mortal, 'run', 'w', ...answers);
    if (exit !== null) break;
    const [, run] = /run (\w{12})/.exec(stderr) ?? [];
    if (!run) continue;
    seen.add(changes());
    const { status } = await place.heddle('resume', run);
    const { usage, warnings } = await place.heddle('show', run);
    expect([usage.agent_turns, warnings, changes()], `${status} at moment ${moment}`).toEqual([
      5,
      undefined,
      '?? l.txt\n?? r.txt\n',
    ]);
  }
  expect(seen.size, 'no merge, one and both were met').toBeGreaterThan(2);
});
