import { once } from 'node:events';
import { fstatSync } from 'node:fs';
import { type Failure, HeddleError } from '../../program/errors.ts';
import { carryOut } from '../../server/orders.ts';
import type { Order } from '../../server/views.ts';
import { type Piece, passingText, Writing } from '../../server/writing.ts';
import { firstWordOf, isInBackground, launch, tellParent, work } from '../detach.ts';
import { parsePort, requireAnswers } from '../flag-values.ts';
import { interruptible } from '../interrupt.ts';
import { flag, type Invocation } from '../invocation.ts';
import { present, tell } from '../output.ts';
import { bold, dim } from '../style.ts';
import { warning } from '../views/status.ts';

/** Each order gets a process of its own, so that its run outlives the server, and never learns the token. */
async function dispatch(order: Order, writing: Writing): Promise<string> {
  const child = launch();
  child.on('message', (message: object) => 'address' in message && writing.hear(child, message as Piece));
  child.on('disconnect', () => writing.forget(child));
  child.send(order, () => {});
  const word = await firstWordOf(child);
  if ('trouble' in word) throw HeddleError.from(word.trouble as Failure);
  return word.run;
}

export async function ui(invocation: Invocation): Promise<number | void> {
  const answers = flag(invocation, 'answers');
  if (isInBackground()) {
    const [order] = (await once(process, 'message')) as [Order];
    return work(async (watching) =>
      carryOut(await invocation.project(), order, { answers, ...passingText(watching, tellParent) }),
    );
  }
  const port = parsePort(flag(invocation, 'port'));
  requireAnswers(answers);
  const project = await invocation.project();
  const { servePage } = await import('../../server/serve.ts');
  const writing = new Writing();
  const scripted = answers !== undefined;
  const served = await servePage({ project, scripted, writing, dispatch: (order) => dispatch(order, writing) }, port);
  const interrupt = interruptible();
  present(invocation, { url: served.link }, () => [
    `Open ${bold(served.link)}`,
    dim('Whoever has this link can start runs and decide gates. Ctrl-C ends the page, and its runs go on.'),
  ]);
  if (fstatSync(1).isFile()) tell([warning('The link went to a file. Keep that file where no agent can read it.')]);
  await once(interrupt.signal, 'abort');
  await served.close();
  interrupt.release();
  return interrupt.exit();
}
