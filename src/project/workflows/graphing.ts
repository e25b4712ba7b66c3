import { programGraph } from '../../graph/drawing.ts';
import { HeddleError } from '../../program/errors.ts';
import { workflowOf } from '../../program/program.ts';
import type { Picture } from '../api.ts';
import type { Context } from '../context.ts';
import { programNamed } from './describing.ts';

export async function pictureOf(context: Context, workflow: string, format = 'mermaid'): Promise<Picture> {
  if (format !== 'mermaid' && format !== 'svg') {
    throw new HeddleError('RUN-011', `There is no format "${format}". Give mermaid or svg.`);
  }
  const program = await programNamed(context, workflow);
  const graph = programGraph(program);
  const text =
    format === 'svg'
      ? (await import('../../graph/svg.ts')).toSvg(graph, workflowOf(program).name)
      : (await import('../../graph/mermaid.ts')).toMermaid(graph);
  return { format, text, ...graph };
}
