import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { WORKFLOWS_FOLDER } from '../../catalog/places.ts';
import { asWorkflowFile } from '../../language/javascript/save.ts';
import { NAME } from '../../language/scalars.ts';
import { HeddleError, messageOf } from '../../program/errors.ts';
import { type Context, catalogOf } from '../context.ts';
import { showRun, showStep } from '../runs/watching.ts';

function refuse(message: string): never {
  throw new HeddleError('RUN-011', message);
}

/** Writes a script that a model submitted as a workflow of the project, and gives its path. */
export async function saveScript(context: Context, run: string, name: string, at: string | undefined): Promise<string> {
  const store = await context.store();
  if (!new RegExp(`^${NAME}$`, 'u').test(name))
    refuse(`"${name}" cannot name a workflow. Use letters, digits, "_" and "-".`);
  if (catalogOf(context).workflowNames().includes(name))
    refuse(`There is a workflow "${name}" already. Choose another name.`);
  const { steps } = await showRun(store, run);
  const written = steps
    .filter(({ kind, address }) => kind === 'javascript' && address.includes('/'))
    .map(({ address }) => address);
  if (written.length === 0) refuse(`No model wrote a script in the run ${run}.`);
  const choose = `Name one of the run's scripts with --step: ${written.join(', ')}.`;
  const address = at ?? (written.length === 1 ? (written[0] as string) : refuse(choose));
  const { script = refuse(`${address} is no script of a model. ${choose}`) } = await showStep(store, run, address);
  const path = `${WORKFLOWS_FOLDER}/${name}.js`;
  try {
    mkdirSync(join(context.root, WORKFLOWS_FOLDER), { recursive: true });
    writeFileSync(join(context.root, path), asWorkflowFile(script.text, script.workflows), { flag: 'wx' });
  } catch (error) {
    refuse(`${path} cannot be written: ${messageOf(error)}`);
  }
  return path;
}
