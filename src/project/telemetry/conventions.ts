import { type Attributes, SpanKind } from '@opentelemetry/api';
import type { RunEvent } from '../../journal/events.ts';
import type { Usage } from '../../program/budget.ts';

/** Names and counts only: no prompt, report, argument, output or message leaves the machine in a span. */
export interface Naming {
  name: string;
  attributes: Attributes;
  kind?: SpanKind;
}

function operation(verb: string, subject: string, attributes: Attributes): Naming {
  return { name: `${verb} ${subject}`, attributes: { 'gen_ai.operation.name': verb, ...attributes } };
}

export function ofWorkflow(name: string): Naming {
  return operation('invoke_workflow', name, { 'gen_ai.workflow.name': name });
}

export function ofStep(
  { address, name, kind }: { address: string; name: string; kind: string },
  callee?: string,
): Naming {
  const attributes = { 'heddle.step.address': address, 'heddle.step.kind': kind };
  if (callee !== undefined)
    return operation('invoke_workflow', callee, { ...attributes, ...ofWorkflow(callee).attributes });
  if (kind !== 'agent') return { name: `${kind} ${name}`, attributes };
  return operation('invoke_agent', name, { ...attributes, 'gen_ai.agent.name': name });
}

export function ofEffect({ kind, label = '' }: Extract<RunEvent, { type: 'effect.started' }>): Naming | undefined {
  // What follows the first word of a label is an argument.
  const [word = ''] = label.split(' ');
  if (kind === 'command') return { name: `command ${word}`, attributes: {} };
  if (kind === 'tool') return operation('execute_tool', word, { 'gen_ai.tool.name': word });
  if (kind !== 'model') return undefined;
  const [provider = ''] = word.split('/');
  const model = word.slice(word.indexOf('/') + 1);
  const attributes = {
    'gen_ai.provider.name': provider === 'google' ? 'gcp.gemini' : provider,
    'gen_ai.request.model': model,
  };
  return { ...operation('chat', model, attributes), kind: SpanKind.CLIENT };
}

/** A cost that is not known is left out, and never sent as zero. */
export function ofUsage(usage: Partial<Usage>): Attributes {
  return {
    'gen_ai.usage.input_tokens': usage.input_tokens,
    'gen_ai.usage.output_tokens': usage.output_tokens,
    'gen_ai.usage.cache_read.input_tokens': usage.cached_tokens,
    'heddle.cost.usd': usage.unpriced_tokens ? undefined : usage.usd,
  };
}
