/** In tokens. `worst` is a bound, since no tokenizer makes more than one token of a byte; `likely` errs high. */
export interface Size {
  likely: number;
  worst: number;
}

/** Prose runs at about four characters a token, and code at a little over three. */
const CHARACTERS_PER_TOKEN = 3.2;

export function sizeOf(value: unknown): Size {
  const text = JSON.stringify(value);
  const bytes = Buffer.byteLength(text);
  // Each byte beyond a character's first counts as half a token, which makes a CJK character more than a whole one.
  return { likely: Math.ceil(text.length / CHARACTERS_PER_TOKEN + (bytes - text.length) / 2), worst: bytes };
}

export function addSize(a: Size, b: Size): Size {
  return { likely: a.likely + b.likely, worst: a.worst + b.worst };
}
