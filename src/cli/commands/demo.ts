import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import type { RunSummary } from '../../journal/views.ts';
import { shellWord } from '../../program/shell-word.ts';
import { DEMO_FILES, DEMO_TASK, demoAnswers } from '../demo-project.ts';
import { type Attendant, attend, type Leg, person } from '../drive.ts';
import { writeFiles } from '../files.ts';
import { EXIT, flag, type Invocation, misuse } from '../invocation.ts';
import { columns, isTerminal } from '../outlets.ts';
import { isAttended, present, tell } from '../output.ts';
import { bold, cyan, dim, yellow } from '../style.ts';
import { section, table, wrap } from '../text.ts';
import { holdLines } from '../views/holds.ts';
import { outcomeLines } from '../views/outcome.ts';
import { diffLines } from '../views/report.ts';

const PACE_MS = 1200;

/** With none of the user's settings, which might sign, run hooks or point at another repository. */
function git(cwd: string, ...args: string[]): string {
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' };
  const author = ['-c', 'user.name=Heddle demo', '-c', 'user.email=demo@heddle.invalid'];
  try {
    return execFileSync('git', [...author, ...args], { cwd, env, encoding: 'utf8', stdio: 'pipe' });
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === 'ENOENT' ? misuse('The demo needs git. Install it first.') : error;
  }
}

function prepare(dir: string): void {
  writeFiles(dir, DEMO_FILES);
  git(dir, 'init', '--quiet');
  git(dir, 'add', '--all');
  git(dir, 'commit', '--quiet', '--message', 'Split a bill');
}

function introduction(model: string | undefined): string[] {
  const agents = model
    ? `The agents are ${model}.`
    : `The agents' answers are ${yellow('scripted')}, so no model is called. The tools, the test, the gate and the journal are real.`;
  const prose = ['A scratch repository has a failing test: splitting a bill loses a cent.', agents];
  return [bold('Heddle demo'), ...prose.flatMap((line) => wrap(line, Math.min(columns(2) - 1, 100))), ''];
}

const approveGate: Attendant = async (project, { run, holds: [hold] }) => {
  if (!hold) return undefined;
  tell(['', ...holdLines(hold), '']);
  if (hold.kind !== 'human_gate') return undefined;
  tell(['With no terminal to ask on, the demo approves its own gate.', '']);
  return (watching) => project.approve(run, { at: hold.address, ...watching });
};

/** Someone who runs the demo from a clone has no `heddle` on their path yet. */
function aliasLines(): string[] {
  if (process.env.PATH?.split(delimiter).some((folder) => existsSync(join(folder, 'heddle')))) return [];
  return [`  ${cyan(`alias heddle=${shellWord(`node ${shellWord(process.argv[1] ?? '')}`)}`)}`];
}

function afterword(dir: string, { run, status }: RunSummary): string[] {
  const enter = [...aliasLines(), `  ${cyan(`cd ${shellWord(dir)}`)}`];
  if (status !== 'succeeded') return section('The scratch repository', enter);
  const step = (command: string, why: string): string[] => [cyan(command), dim(why)];
  return [
    ...section('Look around', [
      ...enter,
      ...table([
        step('cat .heddle/workflows/fix.yaml', 'the workflow that ran'),
        step(`heddle log ${run}`, 'all that happened'),
        step(`heddle verify ${run}`, 'check its signed record'),
      ]),
    ]),
    ...section('Then, in your own repository', [`  ${cyan('heddle init')}`]),
  ];
}

export async function demo(invocation: Invocation): Promise<number> {
  const model = flag(invocation, 'model');
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'heddle-demo-')));
  const answers = model ? undefined : demoAnswers(isTerminal(2) ? PACE_MS : 0);
  const attendant = isAttended(invocation) ? person : approveGate;
  try {
    prepare(dir);
    process.chdir(dir);
    const project = await invocation.project();
    tell(introduction(model));
    const leg: Leg = (watching) => project.run('fix', { task: DEMO_TASK, model, answers, ...watching });
    const stop = await attend(invocation, leg, { attendant });
    if (!stop) return EXIT.failed;
    const { summary, seen } = stop;
    const diff = git(dir, 'diff');
    present(invocation, summary, () => [
      ...(diff ? ['', ...diffLines(diff)] : []),
      ...outcomeLines(summary, { seen }),
      ...afterword(dir, summary),
    ]);
    return stop.exit;
  } catch (error) {
    rmSync(dir, { recursive: true, force: true });
    throw error;
  }
}
