import { sleepUntil } from '../../engine/abort.ts';
import type { Answer, Answers } from '../../program/answers.ts';
import { HeddleError } from '../../program/errors.ts';
import type { Json } from '../../schema/json.ts';
import type { Backend, Briefing, Ending } from '../backend.ts';
import { answerFor, answerKeys } from './answer-key.ts';

async function speak({ scope }: Briefing, answer: Answer): Promise<null> {
  if (answer.delay_ms) await sleepUntil(Date.now() + answer.delay_ms, scope.signal);
  if (answer.text) scope.stream(answer.text);
  return null;
}

async function act(briefing: Briefing, answer: Answer): Promise<void> {
  const { scope, tally, tools } = briefing;
  const usage = { usd: answer.usd ?? 0, agent_turns: tally.takeTurn() };
  const key = tally.key('model');
  // The answer cannot change, but the words are used up and recorded as a model's would be.
  if (briefing.address === scope.address && scope.isSteered()) scope.steering(key);
  await scope.spend({
    key,
    kind: 'model',
    label: 'scripted',
    quote: () => ({ reserve: usage, plan: null }),
    perform: async () => ({ value: answer.calls?.length ? null : await speak(briefing, answer), usage }),
  });
  if (!answer.calls?.length) return;
  // The calls stand outside the spend: one may hold for days, and a reservation left open would be charged twice.
  await tools.run(answer.calls);
  await scope.recall(tally.key('answer'), 'fact', () => speak(briefing, answer));
}

async function play(answers: Answers, briefing: Briefing): Promise<Ending> {
  const { address } = briefing;
  const answer = answerFor(answers, address);
  if (!answer) {
    const keys = answerKeys(address).map((key) => `"${key}"`);
    throw new HeddleError('RUN-010', `There is no scripted answer for ${address}. Add one under ${keys.join(' or ')}.`);
  }
  await act(briefing, answer);
  if (answer.error !== undefined) throw new HeddleError('RUN-010', `The scripted model call failed: ${answer.error}`);
  // An answer's other keys are named as the arguments of `finalize` are.
  return { text: answer.text ?? '', fields: answer.fields, finalize: answer as Json };
}

/** Stands in for the model alone: tools, validation and the ledger are the real ones. */
export function scriptedBackend(answers: Answers): Backend {
  return { name: 'scripted', open: (briefing) => ({ work: () => play(answers, briefing), transcript: () => null }) };
}
