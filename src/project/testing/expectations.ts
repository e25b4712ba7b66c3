import { isDeepStrictEqual } from 'node:util';
import { answerKeys } from '../../agents/backends/answer-key.ts';
import { addressesAbove } from '../../journal/addresses.ts';
import { isDecided } from '../../journal/state.ts';
import type { HoldView, RunSummary } from '../../journal/views.ts';
import { clip } from '../../program/template.ts';
import type { Expectation } from '../../program/test-case.ts';
import { type Json, own } from '../../schema/json.ts';

export interface Started {
  address: string;
  /** The step that it ran inside, and empty at the top. */
  above: string;
  /** It is a step of a frame, and not one of several that run at once. */
  inTurn: boolean;
}

export type Ending = Pick<RunSummary, 'status' | 'error' | 'reason' | 'holds' | 'outputs'>;

const shown = (value: Json): string => clip(JSON.stringify(value), 600);

/** A path may leave out all that ran inside a step, and steps that run side by side may come in any order. */
function pathProblems(expected: string[], started: Started[]): string[] {
  const opened = new Set(['', ...expected.flatMap(addressesAbove)]);
  const steps = started.filter(({ above }) => opened.has(above));
  const places = new Map(expected.map((address, place) => [address, place]));
  const latest = new Map<string, number>();
  const stray = steps.find(({ address, above, inTurn }) => {
    const place = places.get(address) ?? -1;
    const isEarly = inTurn && place < (latest.get(above) ?? 0);
    latest.set(above, place);
    return place < 0 || isEarly;
  });
  if (!stray && steps.length === expected.length) return [];
  const taken = new Set(steps.map(({ address }) => address));
  const missing = expected.find((address) => !taken.has(address));
  const how = stray
    ? `${stray.address} ran${places.has(stray.address) ? ' out of turn' : missing ? `, and ${missing} did not` : ' too'}`
    : missing
      ? `${missing} did not run`
      : 'it names a step twice';
  const list = (addresses: Iterable<string>): string => clip([...addresses].join(' '), 2000);
  return [`The path differs: ${how}.\nexpected: ${list(expected)}\nactual:   ${list(taken)}`];
}

function wayPast(hold: HoldView): string {
  if (hold.kind === 'budget') return 'It has spent its budget.';
  const decision = isDecided(hold) ? (hold.kind === 'ask' ? '{answer: …}' : 'approve') : 'resume';
  const advice = `To go on, add "${answerKeys(hold.address).at(-2)}: ${decision}" to "decisions".`;
  return `It waits at ${hold.address} (${hold.reason}): ${clip(hold.message, 300)} ${advice}`;
}

function whyEnded({ error, reason, holds }: Ending): string[] {
  const failure = error && `${error.code}${error.address ? ` at ${error.address}` : ''}: ${error.message}`;
  return [failure, reason, ...holds.map(wayPast)].filter((line) => line !== undefined);
}

export function unmet(expect: Expectation, ending: Ending, started: Started[]): string[] {
  const ofPath = expect.path ? pathProblems(expect.path, started) : [];
  if (ending.status !== expect.status) {
    return [[`The status is ${ending.status}, not ${expect.status}.`, ...whyEnded(ending)].join('\n'), ...ofPath];
  }
  const isOtherError = expect.error !== undefined && expect.error !== ending.error?.code;
  const ofError = isOtherError ? [[`The error is not ${expect.error}.`, ...whyEnded(ending)].join('\n')] : [];
  const ofOutputs = Object.entries(expect.outputs ?? {}).flatMap(([name, wanted]) => {
    const value = own(ending.outputs, name);
    if (value === undefined) return `There is no output "${name}", only ${shown(Object.keys(ending.outputs))}.`;
    if (isDeepStrictEqual(value, wanted)) return [];
    return `The output "${name}" differs.\nexpected: ${shown(wanted)}\nactual:   ${shown(value)}`;
  });
  return [...ofError, ...ofPath, ...ofOutputs];
}
