import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { jsonSchema, stepCountIs, streamText } from 'ai';

/** One turn in the AI SDK's own tool loop, which records nothing. Gives its last words. */
export function turn({ baseURL, calls, input, look }) {
  return streamText({
    model: createOpenAICompatible({ name: 'local', baseURL, includeUsage: true })(String(calls)),
    prompt: 'Look around.',
    tools: { look: { inputSchema: jsonSchema(input), execute: look } },
    stopWhen: stepCountIs(calls + 1),
  }).text;
}
