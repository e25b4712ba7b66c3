import { defaultTextMapGetter, ROOT_CONTEXT } from '@opentelemetry/api';
import { W3CTraceContextPropagator } from '@opentelemetry/core';
import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import {
  BasicTracerProvider,
  BatchSpanProcessor,
  RandomIdGenerator,
  type SpanExporter,
} from '@opentelemetry/sdk-trace-base';
import type { RunEvent } from '../../journal/events.ts';
import type { RunState } from '../../journal/state.ts';
import { sha256 } from '../../program/digest.ts';
import { messageOf } from '../../program/errors.ts';
import { Spans } from './spans.ts';

/** A collector that is down delays the end of each command by this much. The usual default is 10 seconds. */
const TIMEOUT_MS = 3000;
/** Steps that do little come faster than they are sent, and the usual queue of 2,048 would drop them. */
const QUEUED_SPANS = 15_000;

const told = new Set<string>();

function warnOnce(problem: string): undefined {
  if (!told.has(problem)) process.emitWarning(`Traces were not sent: ${problem}`, 'HeddleWarning');
  told.add(problem);
  return undefined;
}

const setting = (name: string): string | undefined =>
  process.env[`OTEL_EXPORTER_OTLP_TRACES_${name}`] || process.env[`OTEL_EXPORTER_OTLP_${name}`] || undefined;

function exporterOf(): SpanExporter | undefined {
  const exporters = (process.env.OTEL_TRACES_EXPORTER || 'otlp').split(/\s*,\s*/);
  if (!exporters.includes('otlp')) return warnOnce('OTEL_TRACES_EXPORTER has to be otlp or none.');
  // The exporter would take a bad address for none, and send to its default one.
  if (!/^https?:$/.test(URL.parse(setting('ENDPOINT') ?? 'http://localhost')?.protocol ?? '')) {
    return warnOnce('OTEL_EXPORTER_OTLP_ENDPOINT has to start with http:// or https://.');
  }
  const options = setting('TIMEOUT') ? {} : { timeoutMillis: TIMEOUT_MS };
  const protocol = setting('PROTOCOL') ?? 'http/protobuf';
  if (protocol === 'http/protobuf') return new ProtobufExporter(options);
  if (protocol === 'http/json') return new JsonExporter(options);
  return warnOnce('OTEL_EXPORTER_OTLP_PROTOCOL has to be http/protobuf or http/json.');
}

export interface Tracing {
  see(event: RunEvent): void;
  /** Sends what is left. It never rejects. */
  close(): Promise<void>;
}

/** It registers nothing globally, so a program that embeds Heddle keeps its own tracer. */
export function traceRun(state: RunState): Tracing | undefined {
  const exporter = exporterOf();
  if (!exporter) return undefined;
  const random = new RandomIdGenerator();
  const provider = new BasicTracerProvider({
    resource: defaultResource()
      .merge(resourceFromAttributes({ 'service.name': 'heddle' }))
      .merge(detectResources({ detectors: [envDetector] })),
    // Every process that drives the run adds to one trace.
    idGenerator: {
      generateTraceId: () => sha256(state.start.run).slice(0, 32),
      generateSpanId: () => random.generateSpanId(),
    },
    spanProcessors: [
      new BatchSpanProcessor(exporter, process.env.OTEL_BSP_MAX_QUEUE_SIZE ? {} : { maxQueueSize: QUEUED_SPANS }),
    ],
  });
  const carrier = { traceparent: process.env.TRACEPARENT, tracestate: process.env.TRACESTATE };
  const caller = new W3CTraceContextPropagator().extract(ROOT_CONTEXT, carrier, defaultTextMapGetter);
  const spans = new Spans(provider.getTracer('heddle'), caller, state);
  return {
    see: (event) => spans.see(event),
    async close() {
      spans.endAll('interrupted', Date.now());
      await provider
        .shutdown()
        .catch((error: unknown) => warnOnce(messageOf(error) || 'the collector cannot be reached.'));
    },
  };
}
