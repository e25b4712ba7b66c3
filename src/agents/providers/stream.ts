import type { LanguageModelV3StreamPart, LanguageModelV3ToolCall, SharedV3ProviderMetadata } from '@ai-sdk/provider';
import type { Json } from '../../schema/json.ts';
import type { CallPart, Metadata, ReasoningPart, ReplyPart, TextPart } from '../model.ts';

export interface Received {
  parts: ReplyPart[];
  /** Absent where the stream was cut. */
  finish?: Extract<LanguageModelV3StreamPart, { type: 'finish' }>;
  error?: unknown;
}

/** A signature can come with any piece of a part. */
function annotate(part: ReplyPart, more: SharedV3ProviderMetadata | undefined): void {
  for (const [provider, fields] of Object.entries(JSON.parse(JSON.stringify(more ?? {})) as Metadata)) {
    if (Object.keys(fields).length === 0) continue;
    part.metadata = { ...part.metadata, [provider]: { ...part.metadata?.[provider], ...fields } };
  }
}

function callOf({ toolCallId: id, toolName: name, input, providerMetadata }: LanguageModelV3ToolCall): CallPart {
  const call: CallPart = { type: 'call', id, name, args: {} };
  annotate(call, providerMetadata);
  try {
    return input.trim() === '' ? call : { ...call, args: JSON.parse(input) as Json };
  } catch {
    return { ...call, unparsed: input };
  }
}

/** Reads a reply to its end. It never throws: a stream that breaks gives what came, and the error. */
export async function receive(
  stream: ReadableStream<LanguageModelV3StreamPart>,
  onText: (text: string) => void,
): Promise<Received> {
  const received: Received = { parts: [] };
  const open = new Map<string, TextPart | ReasoningPart>();
  const partFor = (type: 'text' | 'reasoning', id: string): TextPart | ReasoningPart => {
    const known = open.get(`${type} ${id}`);
    if (known) return known;
    const part = { type, text: '' };
    open.set(`${type} ${id}`, part);
    received.parts.push(part);
    return part;
  };
  try {
    for await (const event of stream) {
      switch (event.type) {
        case 'text-start':
        case 'text-delta':
        case 'text-end':
        case 'reasoning-start':
        case 'reasoning-delta':
        case 'reasoning-end': {
          const part = partFor(event.type.startsWith('text') ? 'text' : 'reasoning', event.id);
          annotate(part, event.providerMetadata);
          if ('delta' in event) part.text += event.delta;
          if (event.type === 'text-delta') onText(event.delta);
          if (event.type.endsWith('end')) open.delete(`${part.type} ${event.id}`);
          break;
        }
        case 'tool-call':
          received.parts.push(callOf(event));
          break;
        case 'finish':
          received.finish = event;
          // This is of the whole reply, and the journal has a place only for its parts.
          if (event.providerMetadata?.openaiCompatible)
            annotate(partFor('reasoning', 'whole'), { openaiCompatible: event.providerMetadata.openaiCompatible });
          break;
        case 'error':
          received.error ??= event.error;
      }
    }
  } catch (error) {
    received.error ??= error;
  }
  return { ...received, parts: received.parts.filter((part) => part.type === 'call' || part.text || part.metadata) };
}
