import type { LanguageModelV3CallOptions, LanguageModelV3Message } from '@ai-sdk/provider';
import { isObject } from '../../schema/json.ts';
import type { Message, ModelRequest, ReplyPart } from '../model.ts';
import type { Protocol } from './protocol.ts';

type AssistantPart = Extract<LanguageModelV3Message, { role: 'assistant' }>['content'][number];

function assistantParts(part: ReplyPart, isOwn: boolean, idOf: (id: string) => string): AssistantPart[] {
  const providerOptions = isOwn ? part.metadata : undefined;
  if (part.type === 'call') {
    const input = isObject(part.args) ? part.args : {};
    return [{ type: 'tool-call', toolCallId: idOf(part.id), toolName: part.name, input, providerOptions }];
  }
  const isSent = part.type === 'reasoning' ? isOwn : part.text.trim() !== '' || providerOptions !== undefined;
  return isSent ? [{ type: part.type, text: part.text, providerOptions }] : [];
}

/** Providers refuse half a surrogate pair, which a cut through a text can leave. */
function promptOf(messages: Message[], model: string): LanguageModelV3Message[] {
  let isOwn = true;
  // Another provider's ids may have characters that this one refuses.
  const idOf = (id: string): string => (isOwn ? id : id.replace(/[^\w-]/g, '_'));
  return messages.flatMap((message): LanguageModelV3Message[] => {
    if (message.role === 'user')
      return [{ role: 'user', content: [{ type: 'text', text: message.text.toWellFormed() }] }];
    if (message.role === 'assistant') {
      isOwn = message.model === model;
      const content = message.parts.flatMap((part) => assistantParts(part, isOwn, idOf));
      // Chat completions have a reply's reasoning in fields of the message.
      const ofMessage = content.find(({ providerOptions }) => providerOptions?.openaiCompatible)?.providerOptions;
      return content.length > 0 ? [{ role: 'assistant', content, providerOptions: ofMessage }] : [];
    }
    const content = message.results.map(({ id, name, text, isError }) => ({
      type: 'tool-result' as const,
      toolCallId: idOf(id),
      toolName: name,
      output: { type: isError ? ('error-text' as const) : ('text' as const), value: text.toWellFormed() },
    }));
    return [{ role: 'tool', content }];
  });
}

export function callOptions(protocol: Protocol, model: string, request: ModelRequest): LanguageModelV3CallOptions {
  const { system, messages, tools, temperature, maxOutputTokens, signal } = request;
  const opening: LanguageModelV3Message[] = system ? [{ role: 'system', content: system.toWellFormed() }] : [];
  const prompt = [...opening, ...promptOf(protocol.abridge?.(messages) ?? messages, model)].map(
    (message, index, all) =>
      message.role === 'system' || index === all.length - 1
        ? { ...message, providerOptions: protocol.cacheMark }
        : message,
  );
  return {
    prompt,
    tools: tools.map(({ name, description, input }) => ({
      type: 'function',
      name,
      description,
      inputSchema: input,
      strict: protocol.strictTools,
    })),
    temperature,
    maxOutputTokens,
    abortSignal: signal,
    ...protocol.options(request),
  };
}
