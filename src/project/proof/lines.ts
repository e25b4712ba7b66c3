import { createReadStream } from 'node:fs';

/** The lines of a file as it is read. `readline` would also split at U+2028, which JSON leaves as it is. */
export async function* linesOf(file: string): AsyncGenerator<string, void> {
  const decoder = new TextDecoder();
  let open = '';
  for await (const chunk of createReadStream(file)) {
    const [first, ...others] = decoder.decode(chunk as Buffer, { stream: true }).split('\n');
    open += first;
    for (const next of others) {
      yield open.endsWith('\r') ? open.slice(0, -1) : open;
      open = next;
    }
  }
  open += decoder.decode();
  if (open) yield open;
}
