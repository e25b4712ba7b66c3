/** A string, array or object whose JSON is this long is stored apart. */
const LARGE = 1024;

/** JSON text never has a raw control character, so no value can pass for a reference. */
const MARK = '\u0001';

export function referenceTo(hash: string): string {
  return `${MARK}${hash}${MARK}`;
}

function endOfString(json: string, opening: number): number {
  for (let quote = json.indexOf('"', opening + 1); ; quote = json.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (json[quote - backslashes - 1] === '\\') backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
}

/**
 * Replaces each large value in the output of `JSON.stringify` with a reference, innermost first, so that a value is
 * the same text wherever it stands. `keep` stores one, and gives its hash. It works on the text, which stays exact.
 */
export function pack(json: string, keep: (value: string) => string): string {
  if (json.length < LARGE) return json;
  const shortened = (value: string): string => (value.length < LARGE ? value : referenceTo(keep(value)));
  const token = /["[\]{}]/g;
  const around: string[] = [];
  let text = '';
  let done = 0;
  for (let match = token.exec(json); match; match = token.exec(json)) {
    const [sign] = match;
    text += json.slice(done, match.index);
    if (sign === '"') {
      token.lastIndex = endOfString(json, match.index);
      text += shortened(json.slice(match.index, token.lastIndex));
    } else if (sign === '[' || sign === '{') {
      around.push(text);
      text = sign;
    } else {
      text = around.pop() + (around.length === 0 ? text + sign : shortened(text + sign));
    }
    done = token.lastIndex;
  }
  return text + json.slice(done);
}

export function unpack(packed: string, fetch: (hash: string) => string): string {
  if (!packed.includes(MARK)) return packed;
  return packed
    .split(MARK)
    .map((part, index) => (index % 2 === 0 ? part : unpack(fetch(part), fetch)))
    .join('');
}

/** The hashes of the values that stand directly in it. */
export function referencesIn(packed: string): string[] {
  return packed.split(MARK).filter((_, index) => index % 2 === 1);
}
