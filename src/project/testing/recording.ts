import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { dump } from 'js-yaml';
import { visitAt } from '../../agents/backends/answer-key.ts';
import { TESTS_FOLDER } from '../../catalog/places.ts';
import { compact } from '../../language/objects.ts';
import { HeddleError } from '../../program/errors.ts';
import { stepsOf } from '../../program/program.ts';
import type { Context } from '../context.ts';
import { pathOf } from '../runs/entry.ts';
import { inputsGivenTo, startOf, summaryOf } from '../runs/stored.ts';
import { eventsOf } from '../runs/watching.ts';
import { seatOf } from './decisions.ts';
import type { TestResult } from './report.ts';
import { onStage } from './stage.ts';
import { resultOf } from './suite.ts';
import { namesAt, transcriptOf } from './transcript.ts';

type Said = [address: string, said: unknown];

function groups<T>(entries: T[], keyOf: (entry: T) => string): [string, T[]][] {
  const found = new Map<string, T[]>();
  for (const entry of entries) {
    const group = found.get(keyOf(entry)) ?? [];
    found.set(keyOf(entry), group);
    group.push(entry);
  }
  return [...found];
}

/** Under the step's name where one list, with an entry at each `placeOf`, says it all; else under each address. */
function keyed(entries: Said[], placeOf: (entry: Said) => number): Record<string, unknown> | undefined {
  const oneOrMany = (list: unknown[]): unknown => (list.length === 1 ? list[0] : list);
  const keys = groups(entries, ([address]) => namesAt(address)).flatMap(([names, group]): Said[] => {
    const list: unknown[] = [];
    const agree = group.every(
      (entry) => JSON.stringify((list[placeOf(entry)] ??= entry[1])) === JSON.stringify(entry[1]),
    );
    if (agree) return [[names, oneOrMany(Array.from(list, (said) => said ?? list.at(-1)))]];
    return groups(group, ([address]) => address).map(([address, all]) => [
      address,
      oneOrMany(all.map(([, said]) => said)),
    ]);
  });
  return keys.length > 0 ? Object.fromEntries(keys) : undefined;
}

function decisionsOf(decisions: Said[]): Record<string, unknown> | undefined {
  const seats = groups(decisions, ([address]) => seatOf(address));
  const turns = new Map(seats.flatMap(([, group]) => group.map((entry, turn) => [entry, turn] as const)));
  return keyed(decisions, (entry) => turns.get(entry) ?? 0);
}

function freePath(root: string, workflow: string): string {
  for (let number = 1; ; number++) {
    const path = join(root, TESTS_FOLDER, `${workflow}${number > 1 ? `-${number}` : ''}.yaml`);
    if (!existsSync(path)) return path;
  }
}

/** The test of a run, twice: with only the commands answered that no test can run, and with all of them answered. */
async function draftsOf(context: Context, run: string): Promise<{ workflow: string; drafts: string[] }> {
  const store = await context.store();
  const [start, { status, outputs, error }] = [await startOf(store, run), await summaryOf(store, run)];
  if (status === 'running' || status === 'interrupted') {
    throw new HeddleError('RUN-011', `The run ${run} is ${status}. Record it once it has ended, or waits at a hold.`);
  }
  const { kinds, answers, commands, decisions } = await transcriptOf(eventsOf(store, run));
  const deploying = stepsOf(await store.program(run)).filter(
    (step) => step.kind === 'script' && (step.secrets.length > 0 || step.once || step.trusted),
  );
  const deploys = ([address]: Said): boolean =>
    deploying.some(({ name }) => name === namesAt(address).split('.').at(-1));
  const drafts = [[...commands].filter(deploys), [...commands]].map((standIns) => {
    const test = compact({
      workflow: start.target,
      task: start.task || undefined,
      args: start.given.length > 0 ? inputsGivenTo(start) : undefined,
      step: start.entry && pathOf(start.entry),
      answers: keyed([...answers, ...standIns], ([address]) => visitAt(address) - 1),
      decisions: decisionsOf(decisions),
      expect: compact({
        status,
        error: error?.code,
        path: [...kinds.keys()],
        outputs: Object.keys(outputs).length > 0 ? outputs : undefined,
      }),
    });
    return dump(JSON.parse(JSON.stringify(test)), { lineWidth: 120 });
  });
  return { workflow: start.workflow, drafts: [...new Set(drafts)] };
}

/** Writes the first draft that passes, or else the last. */
export async function recordTest(context: Context, run: string, signal?: AbortSignal): Promise<TestResult> {
  const { workflow, drafts } = await draftsOf(context, run);
  const path = freePath(context.root, workflow);
  return onStage(context, signal, async (stage) => {
    for (let draft = 0; ; draft++) {
      const text = drafts[draft] as string;
      const result = await resultOf(stage, path, text);
      if (signal?.aborted) return result;
      if (!result.passed && draft + 1 < drafts.length) continue;
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text, { flag: 'wx' });
      return result;
    }
  });
}
