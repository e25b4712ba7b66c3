import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { writeFiles } from '../files.ts';
import { EXIT, flag, type Invocation, isOn, misuse } from '../invocation.ts';
import { isAttended, present } from '../output.ts';
import { starterFiles } from '../starter.ts';
import { dim, green } from '../style.ts';
import { section, table } from '../text.ts';
import { readinessRows } from '../views/health.ts';
import { commandLines } from '../views/holds.ts';

const CONFIG = '.heddle/config.yaml';

/** A config that names a model, or that is not a plain block to which a line can be added. */
const SETTLED = /^(?:["']?model["']?\s*:|\{|\.\.\.)/m;

/** Gives `null` where the person backs out. */
async function chosenModel(available: string[], invocation: Invocation): Promise<string | undefined | null> {
  if (available.length < 2 || !isAttended(invocation)) return available[0];
  const { choose, Interruption } = await import('../terminal/prompts.ts');
  const choices = available.map((value) => ({ label: value, value }));
  return choose('Which model should agents use?', choices).catch((error: unknown) => {
    if (error instanceof Interruption) return null;
    throw error;
  });
}

export async function init(invocation: Invocation): Promise<number | void> {
  if (isOn(invocation, 'github')) return (await import('./github.ts')).initGithub(invocation);
  if (invocation.flags.has('from')) throw misuse('--from goes with --github.');
  const project = await invocation.project();
  const configFile = join(project.root, CONFIG);
  const config = existsSync(configFile) ? new TextDecoder().decode(readFileSync(configFile)) : '';
  const asked = flag(invocation, 'model');
  const isSettled = SETTLED.test(config);
  if (asked !== undefined && isSettled) throw misuse(`${CONFIG} is set up already. Change "model" there.`);
  if (asked !== undefined && !/^[\w.-]+\/[\w./:@+-]*\w$/.test(asked)) {
    throw misuse(`"${asked}" is no model. Write provider/model, such as anthropic/claude-sonnet-4-5.`);
  }
  const model = isSettled ? undefined : (asked ?? (await chosenModel((await project.health()).available, invocation)));
  if (model === null) return EXIT.interrupted;

  const files = starterFiles(project.root);
  // The test belongs to the workflow, so a project that has one of the two gets neither.
  const isNew = Object.keys(files).every((name) => !existsSync(join(project.root, name)));
  const written = isNew ? writeFiles(project.root, files) : [];
  if (model) {
    mkdirSync(dirname(configFile), { recursive: true });
    appendFileSync(configFile, `${/[^\n]$/.test(config) ? '\n' : ''}model: ${model}\n`);
    written.unshift(CONFIG);
  }
  const health = await project.health();
  const next = health.model ? 'run change "What you want changed"' : 'demo';
  present(invocation, { written, model: health.model, sandbox: health.sandbox, next: `heddle ${next}` }, () => [
    ...written.map((name) => `${green('wrote')} ${name}`),
    ...(written.length === 0 ? [dim('This project is set up already, so nothing was written.')] : []),
    '',
    ...table(readinessRows(health)),
    ...section('Next', commandLines([next])),
  ]);
}
