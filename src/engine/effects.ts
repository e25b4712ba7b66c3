import type { EffectKind } from '../journal/events.ts';
import type { EffectState } from '../journal/state.ts';
import type { Usage } from '../program/budget.ts';
import { sha256 } from '../program/digest.ts';
import { HeddleError } from '../program/errors.ts';
import { reasonOf } from './abort.ts';
import { hold } from './holds.ts';
import type { Effect } from './ports.ts';
import { emit, type Visit } from './run.ts';
import { Lost, untilNotLost } from './seat.ts';

export interface Performed<T> {
  value: T;
  usage?: Partial<Usage>;
}

/** The key under which a step notes that one of its effects `usesWorkspace`. */
export const USED_WORKSPACE = 'workspace';

function digestOf({ input }: Effect): string | undefined {
  return input === undefined ? undefined : sha256(JSON.stringify(input));
}

function outcomeOf<T>({ value, error }: NonNullable<EffectState['outcome']>): T {
  if (error) throw HeddleError.from(error);
  return value as T;
}

/** The outcome that the journal has for an effect, if any. */
export function replayed<T>(visit: Visit, effect: Effect): { value: T } | undefined {
  const known = visit.node.effects[effect.key];
  if (!known?.outcome) return undefined;
  if (known.digest !== digestOf(effect)) {
    const message = `${visit.node.address} no longer does what its journal records. Use "heddle fork" to go on from here.`;
    visit.run.halt({ fault: new HeddleError('RUN-011', message) });
    visit.run.signal.throwIfAborted();
  }
  return { value: outcomeOf<T>(known.outcome) };
}

/** Syncs the intent, does the work and records its outcome, which shares the commit of whatever comes next. */
export async function performed<T>(
  visit: Visit,
  effect: Effect,
  work: () => Promise<Performed<T>>,
  reserved?: Partial<Usage>,
): Promise<T> {
  const { run, signal } = visit;
  const { address } = visit.node;
  const { key, kind, label, once } = effect;
  signal.throwIfAborted();
  if (effect.usesWorkspace) note(visit, USED_WORKSPACE, () => true);
  emit(visit, { type: 'effect.started', address, key, kind, label, once, digest: digestOf(effect), reserved });
  effect.prepare?.();
  await run.recorder.sync();
  let began = false;
  try {
    signal.throwIfAborted();
    began = true;
    const { value, usage } = await work();
    emit(visit, { type: 'effect.finished', address, key, kind, value, usage });
    return value;
  } catch (thrown) {
    if (thrown instanceof Lost && !signal.aborted) {
      const error = { code: 'RUN-001', message: 'The worker that was doing this went silent.' } as const;
      const usage = reserved && { ...reserved, agent_turns: 0 };
      emit(visit, { type: 'effect.finished', address, key, kind, error, usage, lost: true });
      throw thrown;
    }
    const error = run.failureOf(signal.aborted ? reasonOf(signal, thrown) : thrown);
    emit(visit, { type: 'effect.finished', address, key, kind, error, usage: began ? reserved : undefined });
    throw HeddleError.from(error);
  } finally {
    if (kind === 'command' || kind === 'tool' || effect.usesWorkspace) run.touch();
  }
}

export async function holdBeforeRepeat(visit: Visit, key: string, why: string): Promise<void> {
  const message = `${visit.node.name} must run only once, and ${why}. Check what it did; resuming runs it again.`;
  await hold(visit, { key, kind: 'interrupted', show: () => ({ message }) });
}

export function effect<T>(visit: Visit, what: Effect, perform: () => Promise<T>): Promise<T> {
  return visit.seat ? untilNotLost(() => tryEffect(visit, what, perform)) : tryEffect(visit, what, perform);
}

async function tryEffect<T>(visit: Visit, what: Effect, perform: () => Promise<T>): Promise<T> {
  const known = replayed<T>(visit, what);
  if (known) return known.value;
  const starts = visit.node.effects[what.key]?.starts ?? 0;
  if (what.once && starts > 0) await holdBeforeRepeat(visit, `${what.key}:again:${starts}`, 'was cut short');
  const run = (): Promise<T> => performed(visit, what, async () => ({ value: await perform() }));
  return what.encloses ? run() : visit.activity.work(visit.signal, run);
}

/** For what changes nothing outside: it needs no intent, and so no commit of its own. */
export async function recall<T>(
  visit: Visit,
  key: string,
  kind: EffectKind,
  compute: () => T | Promise<T>,
): Promise<T> {
  const known = visit.node.effects[key]?.outcome;
  if (known) return outcomeOf<T>(known);
  const value = await visit.activity.work(visit.signal, async () => compute());
  emit(visit, { type: 'effect.finished', address: visit.node.address, key, kind, value });
  return value;
}

/** `recall`, where nothing may come between computing the value and using it. */
export function note<T>(visit: Visit, key: string, compute: () => T): T {
  const known = visit.node.effects[key]?.outcome;
  if (known) return outcomeOf<T>(known);
  const value = compute();
  emit(visit, { type: 'effect.finished', address: visit.node.address, key, kind: 'fact', value });
  return value;
}

export function warn(visit: Visit, message: string, reach?: { ofRun: boolean }): void {
  const { address, warnings } = visit.node;
  if (!warnings.includes(message)) emit(visit, { type: 'step.warned', address, message, ...reach });
}

/** The same for each try of one piece of work. Each attempt of an agent is other work, since it makes other calls. */
export function idempotencyKey({ run, node }: Visit, key: string): string {
  const attempt = node.kind === 'agent' ? node.attempt : 0;
  return sha256(`${run.state.start.run} ${node.address} ${attempt} ${key}`).slice(0, 32);
}
