import type { Picture } from '../../project/api.ts';
import { flag, type Invocation, word } from '../invocation.ts';
import { present } from '../output.ts';

export async function graph(invocation: Invocation): Promise<void> {
  const format = flag(invocation, 'format') as Picture['format'] | undefined;
  const picture = await (await invocation.project()).graph(word(invocation, 0), { format });
  present(invocation, picture, () => [picture.text.trimEnd()]);
}
