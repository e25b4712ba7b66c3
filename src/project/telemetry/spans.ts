import { type Context, type Span, SpanStatusCode, type Tracer, trace } from '@opentelemetry/api';
import type { RunEvent } from '../../journal/events.ts';
import type { RunState } from '../../journal/state.ts';
import { type Naming, ofEffect, ofStep, ofUsage, ofWorkflow } from './conventions.ts';

type EventOf<Type> = Extract<RunEvent, { type: Type }>;

function markFailed(span: Span, code: string | undefined): void {
  if (code) span.setAttribute('error.type', code).setStatus({ code: SpanStatusCode.ERROR });
}

/** The spans of one process's time with a run, made from its events. */
export class Spans {
  readonly #tracer: Tracer;
  readonly #context: Context;
  readonly #run: string;
  readonly #began = Date.now();
  /** A step's by its address, the run's under the empty one, and an effect's by its address and key. */
  readonly #open = new Map<string, Span>();
  /** The steps that an earlier process started. Each gets a new span if something happens in it. */
  readonly #earlier: Map<string, Naming & { above: string }>;

  constructor(tracer: Tracer, context: Context, { start, steps, frames }: RunState) {
    this.#tracer = tracer;
    this.#context = context;
    this.#run = start.run;
    this.#earlier = new Map(
      Object.values(steps).map((step) => [
        step.address,
        { ...ofStep(step, frames[step.address]?.workflow), above: step.above ?? '' },
      ]),
    );
    this.#start('', undefined, ofWorkflow(start.workflow), this.#began);
  }

  #start(key: string, parent: Span | undefined, { name, kind, attributes }: Naming, at: number): void {
    const context = parent ? trace.setSpan(this.#context, parent) : this.#context;
    const options = { kind, startTime: new Date(at), attributes: { ...attributes, 'heddle.run.id': this.#run } };
    this.#open.set(key, this.#tracer.startSpan(name, options, context));
  }

  #at(address: string): Span | undefined {
    const earlier = this.#earlier.get(address);
    if (earlier && this.#earlier.delete(address) && !this.#open.has(address)) {
      this.#start(address, this.#at(earlier.above), earlier, this.#began);
    }
    return this.#open.get(address);
  }

  #end(key: string, at: number, finish: (span: Span) => void): void {
    const span = this.#at(key);
    if (!span) return;
    finish(span);
    span.end(new Date(at));
    this.#open.delete(key);
  }

  /** A gate holds after its step has ended, so that is noted on what the step ran in. */
  #note({ frame, at, type }: RunEvent, address: string, attributes: Record<string, string>): void {
    const span = this.#open.get(address) ?? this.#at(frame) ?? this.#at('');
    span?.addEvent(`heddle.${type}`, { 'heddle.step.address': address, ...attributes }, new Date(at));
  }

  #effectFinished({ address, key, kind, at, error, usage, value }: EventOf<'effect.finished'>): void {
    const { code, exit } = (kind === 'model' ? {} : (value ?? {})) as { code?: string; exit?: number };
    this.#end(`${address}\n${key}`, at, (span) => {
      // What a failed call is charged is its reservation, which it did not use.
      span.setAttributes({ ...(usage && !error && ofUsage(usage)), 'process.exit.code': exit });
      markFailed(span, error?.code ?? code ?? (exit ? 'RUN-001' : undefined));
    });
  }

  see(event: RunEvent): void {
    const { at, frame } = event;
    if (event.type === 'step.started') this.#start(event.address, this.#at(event.parent ?? frame), ofStep(event), at);
    else if (event.type === 'frame.started') {
      const { name, attributes } = ofWorkflow(event.workflow);
      this.#at(frame)?.updateName(name).setAttributes(attributes);
    } else if (event.type === 'effect.started') {
      const naming = ofEffect(event);
      if (naming) this.#start(`${event.address}\n${event.key}`, this.#at(event.address), naming, at);
    } else if (event.type === 'effect.finished') this.#effectFinished(event);
    else if (event.type === 'step.finished') {
      const { status, error, reused } = event.outcome;
      this.#end(event.address, at, (span) =>
        markFailed(span.setAttributes({ 'heddle.status': status, 'heddle.reused': reused }), error?.code),
      );
    } else if (event.type === 'step.retried') this.#note(event, event.address, { 'error.type': event.error.code });
    else if (event.type === 'hold.opened') this.#note(event, event.hold.address, { 'heddle.hold': event.hold.kind });
    else if (event.type === 'hold.released')
      this.#note(event, event.address, { 'heddle.decision': event.decision.kind });
    else if (event.type === 'run.stopped') {
      markFailed(this.#at('') as Span, event.error?.code);
      this.endAll(event.status, at);
    }
  }

  /** No span outlasts its process: a run may be held for days. */
  endAll(status: string, at: number): void {
    for (const key of [...this.#open.keys()].reverse())
      this.#end(key, at, (span) => span.setAttribute('heddle.status', status));
  }
}
