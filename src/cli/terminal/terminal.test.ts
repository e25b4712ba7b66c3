import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { scratch, until } from '../../../test/scratch.ts';
import { clear, openBoard, record } from './board.ts';
import { fitting } from './live.ts';

test('cost rises to the steps around, on top of what earlier processes spent', () => {
  const usage = { usd: 1, input_tokens: 0, output_tokens: 0 };
  const board = openBoard({ usage, steps: [{ address: 'call#1', kind: 'call', duration_ms: 500, usage }] });
  const address = 'call#1/work#1';
  record(board, { type: 'step.started', address, kind: 'agent', at: 100 });
  record(board, { type: 'effect.finished', address, kind: 'model', usage: { usd: 0.5 }, at: 200 });
  record(board, { type: 'run.stopped', status: 'interrupted', at: 300 });
  expect(board.usage.usd).toBe(1.5);
  expect(clear(board).map((row) => [row.kind, row.status, row.duration_ms, row.usage.usd])).toEqual([
    ['call', 'interrupted', 700, 1.5],
    ['agent', 'interrupted', 200, 0.5],
  ]);
});

test('a tree that is too tall keeps what is running or has failed', () => {
  const statuses = ['running', 'succeeded', 'failed', 'succeeded', 'succeeded', 'running'];
  const rows = statuses.map((status, at) => ({ address: at ? `each#1[${at}]` : 'each#1', status, warnings: [] }));
  expect(fitting(rows, 4).map(({ address }) => address)).toEqual(['each#1', 'each#1[2]', 'each#1[4]', 'each#1[5]']);
});

/** `script` gives the command a terminal. */
function onTerminal(project, command) {
  const env = { ...project.env, TERM: 'xterm' };
  const child = spawn('script', ['-qec', `stty cols 100 rows 40; exec ${command}`, '/dev/null'], {
    cwd: project.dir,
    env,
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  let output = '';
  child.stdout.setEncoding('utf8').on('data', (chunk) => (output += chunk));
  const screen = () => stripVTControlCharacters(output);
  return {
    screen,
    exit: once(child, 'close').then(([code]) => code),
    async type(after, keys) {
      await until(() => screen().includes(after));
      child.stdin.write(keys);
    },
  };
}

describe.runIf(process.platform === 'linux')('on a terminal', () => {
  const w = `outputs: [replicas]
steps:
  - {name: work, agent: dev, human_gate: true}
  - {name: replicas, ask: 'How many?', returns: integer}`;
  const calls = [{ tool: 'write_file', args: { path: 'new.txt', content: 'a new line\n' } }];

  test('a gate shows the report and the diff, and it and a question are answered in place', async () => {
    const project = scratch({ w });
    const flags = project.answers({ work: { text: 'I wrote it.', calls, usd: 0.25 } });
    const terminal = onTerminal(project, `wf w ${flags.join(' ')}`);
    await terminal.type('Approve work#1?', '\r');
    await terminal.type('Your answer', 'x\r');
    await terminal.type('integer, ', '\x7f3\r');
    expect(await terminal.exit).toBe(0);
    expect(terminal.screen()).toMatch(/\$0\.25[^]*I wrote it\.[^]*\+a new line[^]*replicas: 3/);
  });

  test('an early Enter approves nothing, and Ctrl-C at the gate leaves the run held', async () => {
    const project = scratch({ w });
    const terminal = onTerminal(
      project,
      `wf w ${project.answers({ work: { text: 'Done.', delay_ms: 300 } }).join(' ')}`,
    );
    await terminal.type('', '\r\r');
    await terminal.type('Approve work#1?', '\x03');
    expect(await terminal.exit).toBe(130);
    expect((await project.heddle('runs'))[0].holds).toMatchObject([{ address: 'work#1' }]);
  });
});
