import type { MetadataExtractor } from '@ai-sdk/openai-compatible';
import { isObject, type Json, type JsonObject } from '../../schema/json.ts';
import { valueAt } from '../../schema/pointer.ts';
import { BINDS_THINKING } from './protocol.ts';

type Body = Record<string, unknown>;

/** OpenRouter passes Anthropic's cache marks on, but takes them only on a part of a message. */
export function withCacheMarks(body: Body): Body {
  const messages = (body.messages as Body[]).map((message, index, all) => {
    const { role, content: text } = message;
    if (typeof text !== 'string' || (role !== 'system' && index < all.length - 1)) return message;
    return { ...message, content: [{ type: 'text', text, cache_control: { type: 'ephemeral' } }] };
  });
  return { ...body, messages };
}

/** A block's words come in pieces and its signature after them, and the signature holds only for the whole. */
function addPiece(blocks: JsonObject[], piece: JsonObject): void {
  const field = piece.type === 'reasoning.summary' ? 'summary' : 'text';
  const wordsOf = (block: JsonObject): string => (typeof block[field] === 'string' ? block[field] : '');
  const last = blocks.at(-1);
  const isSameBlock = last && last.type === piece.type && last.index === piece.index && !('data' in piece);
  if (!isSameBlock || (last.signature && wordsOf(piece))) return void blocks.push(piece);
  const said = Object.entries(piece).filter(([, value]) => value);
  blocks[blocks.length - 1] = { ...last, ...Object.fromEntries(said), [field]: wordsOf(last) + wordsOf(piece) };
}

/** Collects a reply's `reasoning_details`, which a model needs back to go on from a tool's result. */
export const reasoningDetails: MetadataExtractor = {
  // Every reply is streamed.
  extractMetadata: async () => undefined,
  createStreamExtractor() {
    const blocks: JsonObject[] = [];
    let model = '';
    return {
      processChunk(chunk) {
        const named = valueAt(chunk as Json, ['model']);
        if (typeof named === 'string') model = named;
        const pieces = valueAt(chunk as Json, ['choices', '0', 'delta', 'reasoning_details']);
        if (Array.isArray(pieces)) for (const piece of pieces.filter(isObject)) addPiece(blocks, piece);
      },
      buildMetadata() {
        // OpenRouter is not known to pass on the request to drop outdated thinking, without which these would fail.
        if (BINDS_THINKING.test(model)) return undefined;
        // Claude refuses thinking that was cut off before its signature.
        const kept = blocks.filter(
          ({ format, signature, data }) => format !== 'anthropic-claude-v1' || signature || data,
        );
        // Plain words go back already, as the reply's reasoning.
        const isSealed = kept.some(({ signature, data }) => signature || data);
        return isSealed ? { openaiCompatible: { reasoning_details: kept } } : undefined;
      },
    };
  },
};
