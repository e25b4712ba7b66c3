import { programGraph } from '../../graph/drawing.ts';
import { workflowOf } from '../../program/program.ts';
import { flag, type Invocation, misuse, word } from '../invocation.ts';
import { present } from '../output.ts';

export async function graph(invocation: Invocation): Promise<void> {
  const format = flag(invocation, 'format') ?? 'mermaid';
  if (format !== 'mermaid' && format !== 'svg') throw misuse(`There is no format "${format}". Give mermaid or svg.`);
  const program = await (await invocation.project()).program(word(invocation, 0));
  const drawing = programGraph(program);
  const text =
    format === 'svg'
      ? (await import('../../graph/svg.ts')).toSvg(drawing, workflowOf(program).name)
      : (await import('../../graph/mermaid.ts')).toMermaid(drawing);
  present(invocation, { format, text, ...drawing }, () => [text.trimEnd()]);
}
