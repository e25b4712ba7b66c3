import { expect, test } from 'vitest';
import { failure, permitting, rig, SECRET } from './tools.fixture.ts';

test('a command gives its output, and a failure its exit code too', async () => {
  const { agent } = rig();
  expect(await agent('shell', { command: 'echo out; echo err >&2' })).toBe('out\nerr\n');
  expect(await agent('shell', { command: 'true' })).toMatch(/exited with 0/);
  expect(await failure(agent('shell', { command: 'echo why; exit 3' }))).toMatch(/^RUN-001 .*exited with 3\.\nwhy/);
  expect(await failure(agent('shell', { command: 'sleep 30', timeout_minutes: 0.002 }))).toMatch(/timed out/);
});

test("it counts as a model's command, whoever calls it", async () => {
  const { step, workspace } = rig();
  const commands = [];
  const run = (command, options) => (commands.push(command), workspace.run(command, options));
  const output = await step('shell', { command: 'env' }, { workspace: { ...workspace, run }, readOnly: true });
  expect(commands).toMatchObject([{ authority: { origin: 'model' }, readOnly: true, key: 'key' }]);
  expect(output).not.toMatch(new RegExp(`API_TOKEN|${SECRET}`));
});

test('a long output keeps its head and tail, and can be read whole', async () => {
  const { agent } = rig();
  const page = await agent('shell', { command: 'seq 30000' });
  expect(page).toMatch(/^1\n2\n[^]*left out[^]*\n30000\n\[All 30000 lines/);
  const path = /are in (.*), for/.exec(page)[1];
  expect(await agent('read_file', { path, offset: 15_000, limit: 1 })).toBe('15000\n');
  expect(await agent('search', { path, pattern: '^15000$' })).toBe(`${path}:15000:15000`);
});

test('under a list of programs it takes one plain command', async () => {
  const { step, exists } = rig();
  const authority = permitting({ read: true, write: true, net: true, exec: ['printf'] });
  const shell = (command) => step('shell', { command }, { authority });
  expect(await shell(String.raw` printf '[%s]' a\ b "c \"d\" \n" '$x;' '' e'f'"g" `)).toBe(
    '[a b][c "d" \\n][$x;][][efg]',
  );
  for (const command of [
    'touch x.txt',
    'printf a; touch x.txt',
    'printf a\ntouch x.txt',
    'printf a > x.txt',
    'printf "$(touch x.txt)"',
    'printf `touch x.txt`',
    "printf 'open",
    'printf a\\',
    ' ',
  ]) {
    expect(await failure(shell(command))).toMatch(/^SEC-004/);
  }
  expect(exists('x.txt')).toBe(false);
});
