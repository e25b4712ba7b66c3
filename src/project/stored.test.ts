import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { scratchFolder } from '../store/scratch.fixture.ts';
import { openProject } from './project.ts';

const WORKFLOW = `outputs: [ship]
steps:
  - {name: label, decide: "'frag' + 'ile'", human_gate: true}
  - {name: ship, inputs: {label: label}, decide: label + " goods"}`;

/** Approves a held run after its store was changed. */
async function approvedAfter(sql) {
  const [cwd, home] = [scratchFolder(), scratchFolder()];
  writeFileSync(join(cwd, 'w.yaml'), WORKFLOW);
  const project = openProject({ cwd, env: { HEDDLE_HOME: home } });
  onTestFinished(() => project.close());
  const { run } = await project.run('w.yaml');
  new Database(join(home, 'heddle.db')).exec(sql).close();
  return project.approve(run);
}

test('a damaged snapshot gives way to the events', async () => {
  const { outputs } = await approvedAfter("UPDATE snapshots SET state = replace(state, 'fragile', 'fragilf')");
  expect(outputs).toEqual({ ship: 'fragile goods' });
});

test.each([
  ["UPDATE blobs SET json = replace(json, 'goods', 'goats')", 'damaged'],
  ["DELETE FROM snapshots; UPDATE events SET event = replace(event, 'fragile', 'fragilf')", 'damaged at event'],
  [`DELETE FROM snapshots; UPDATE events SET event = replace(event, '"format":1', '"format":2')`, 'Upgrade Heddle'],
])('a run does not go on after %s', async (sql, words) => {
  await expect(approvedAfter(sql)).rejects.toMatchObject({
    code: 'STORE-001',
    message: expect.stringContaining(words),
  });
});
