import type { Arrival } from '../../engine/host.ts';
import type { RunStart } from '../../journal/events.ts';
import { HeddleError } from '../../program/errors.ts';
import type { Program } from '../../program/program.ts';
import type { Settings } from '../../program/settings.ts';
import { type Context, catalogOf } from '../context.ts';
import { programOf } from '../workflows/checking.ts';
import { requireReady } from './readiness.ts';

/** Checks a workflow that a step has written, under the settings that the run is pinned to. */
export async function compileGenerated(
  context: Context,
  start: Pick<RunStart, 'workspace' | 'model' | 'foundModel' | 'budget' | 'answers'>,
  arrival: Arrival,
  settings: Settings,
): Promise<Program> {
  const catalog = catalogOf(context, settings);
  const source = catalog.generated(start.workspace, arrival.path, arrival.authority);
  if ('missing' in source) throw new HeddleError('COMP-001', `${source.missing} ${source.hint}`);
  const program = await programOf(catalog, source, arrival);
  await requireReady(context, program, start);
  return program;
}
