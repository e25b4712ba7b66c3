import { FINALIZE } from '../../finalize.ts';
import type { CallPart, Message, ReplyPart, ToolResult } from '../../model.ts';

/** Where a reply stands in the agent's own record of the conversation. */
export type Bookmark = {
  session: string;
  /** What the session had cost by then, in USD, if the agent says. */
  cost: number;
  /** Its prompt was waiting for the reply's calls, with its cost still untold; or was cancelled; or was over. */
  prompt: 'calling' | 'paused' | 'over';
};

export type Answered = { call: CallPart; result: ToolResult };

/** No other model is sent it, since reasoning goes back only to its author. */
export function bookmarkPart(acp: Bookmark): ReplyPart {
  return { type: 'reasoning', text: '', metadata: { acp } };
}

export function bookmarkOf(model: string, message: Message | undefined): Bookmark | undefined {
  const isOwn = message?.role === 'assistant' && message.model === model;
  return isOwn ? (message.parts[0]?.metadata?.acp as Bookmark | undefined) : undefined;
}

/** Where the messages begin that an agent's session may lack. */
export function newsFrom(model: string, messages: Message[], session: string, keepsCancelled = false): number {
  const isKept = (message: Message): boolean => {
    const bookmark = bookmarkOf(model, message);
    return bookmark?.session === session && (keepsCancelled || bookmark.prompt === 'over');
  };
  return messages.findLastIndex(isKept) + 1;
}

/** The calls whose results are the message at this index. */
export function answeredAt(messages: Message[], index: number): Answered[] {
  const [reply, answers] = [messages[index - 1], messages[index]];
  if (reply?.role !== 'assistant' || answers?.role !== 'tool') return [];
  return answers.results.flatMap((result) => {
    const call = reply.parts.find((part): part is CallPart => part.type === 'call' && part.id === result.id);
    return call && call.name !== FINALIZE ? [{ call, result }] : [];
  });
}

function finishedCall({ call, result }: Answered): string {
  const opening = `<finished_call tool=${JSON.stringify(call.name)}>`;
  return [opening, `Arguments: ${JSON.stringify(call.args)}`, `Result: ${result.text}`, '</finished_call>'].join('\n');
}

const CARRY_ON =
  'This turn was paused. Each finished_call ran to its end, even if it looked cancelled to you, so do not make it ' +
  'again. Look at the workspace for what else was done, and go on from there.';

/** A prompt can only be text, so this tells in words what an agent has not seen of a conversation. */
export function retell(messages: Message[], from: number): string {
  const told = messages.slice(from).flatMap((message, offset) => {
    if (message.role === 'user') return message.text;
    if (message.role === 'tool') return answeredAt(messages, from + offset).map(finishedCall);
    const texts = message.parts.flatMap((part) => (part.type === 'text' && part.text ? part.text : []));
    return texts.map((text) => `<your_earlier_reply>\n${text}\n</your_earlier_reply>`);
  });
  const last = messages.findLastIndex(({ role }) => role !== 'user');
  const isMidTurn = last === messages.length - 1 || answeredAt(messages, last).length > 0;
  return [...told, ...(isMidTurn ? [CARRY_ON] : [])].join('\n\n');
}
