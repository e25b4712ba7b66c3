import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { scratchFolder } from '../../store/scratch.fixture.ts';
import { openProject } from '../project.ts';

const WORKFLOW = `outputs: [ship]
steps:
  - {name: label, decide: "'frag' + 'ile'", human_gate: true}
  - {name: ship, inputs: {label: label}, decide: label + " goods"}`;

async function held() {
  const [cwd, home] = [scratchFolder(), scratchFolder()];
  writeFileSync(join(cwd, 'w.yaml'), WORKFLOW);
  const project = openProject({ cwd, env: { HEDDLE_HOME: home } });
  onTestFinished(() => project.close());
  const { run } = await project.run('w.yaml');
  return { project, run, change: (sql) => new Database(join(home, 'heddle.db')).exec(sql).close() };
}

async function approvedAfter(sql) {
  const { project, run, change } = await held();
  change(sql);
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

test('a finished run whose journal is damaged can still be pruned', async () => {
  const { project, run, change } = await held();
  await project.approve(run);
  change("UPDATE events SET event = replace(event, 'goods', 'goats')");
  expect(await project.prune({ olderThanDays: 0 })).toEqual([run]);
});

test('an argument of the wrong kind is refused with its cause', async () => {
  const { project, run } = await held();
  const mistakes = [
    [() => project.approve({ run }), 'by its id'],
    [() => project.reject(run, { feedback: 5 }), 'have to be text'],
    [() => project.steer(run, ['stop']), 'have to be text'],
    [() => project.runs({ limit: 1.5 }), 'whole number'],
    [() => project.graph('w.yaml', { format: 'png' }), 'mermaid or svg'],
  ];
  for (const [call, words] of mistakes) {
    await expect(call()).rejects.toMatchObject({ code: 'RUN-011', message: expect.stringContaining(words) });
  }
  expect((await project.summary(run)).status).toBe('held');
});
