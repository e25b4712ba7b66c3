import { EXIT, flag, type Invocation, word } from '../invocation.ts';
import { present, printJson, stream } from '../output.ts';
import { mark } from '../views/status.ts';

export async function trace(invocation: Invocation): Promise<void> {
  await stream(invocation, (await invocation.project()).trace(word(invocation, 0)), String);
}

export async function receipt(invocation: Invocation): Promise<void> {
  const project = await invocation.project();
  printJson(await project.receipt(word(invocation, 0), { frame: flag(invocation, 'frame') }));
}

export async function verify(invocation: Invocation): Promise<number> {
  const project = await invocation.project();
  const verdict = await project.verify(word(invocation, 0), { signer: flag(invocation, 'signer') });
  const { ok, line, message } = verdict;
  const place = line === undefined || new RegExp(`line ${line}\\b`, 'i').test(message) ? '' : `Line ${line}: `;
  present(invocation, verdict, () => [`${mark(ok ? 'succeeded' : 'failed')} ${place}${message}`]);
  return ok ? EXIT.ok : EXIT.failed;
}
