import { literally } from '../program/regexp.ts';

const MASK = '***';

export interface Masker {
  mask: (text: string) => string;
  /** For text that comes in chunks. It holds back what may be the start of a secret, until the next or the last. */
  stream(): (chunk: string, last?: boolean) => string;
}

/** Where the rest of `text` could still grow into a secret. */
function undecidedFrom(text: string, values: string[]): number {
  for (let index = Math.max(0, text.length - (values[0]?.length ?? 0) + 1); index < text.length; index += 1) {
    const rest = text.slice(index);
    if (values.some((value) => value.length > rest.length && value.startsWith(rest))) return index;
  }
  return text.length;
}

/** `values` come longest first, so that a secret which starts with another is masked whole. */
export function maskerOf(values: string[]): Masker {
  if (values.length === 0) return { mask: (text) => text, stream: () => (chunk) => chunk };
  const pattern = new RegExp(values.map(literally).join('|'), 'g');
  const mask = (text: string): string => text.replace(pattern, MASK);
  return {
    mask,
    stream() {
      let held = '';
      return (chunk, last) => {
        const text = held + chunk;
        let cut = last ? text.length : undecidedFrom(text, values);
        for (const { index, 0: found } of text.matchAll(pattern)) {
          if (index < cut && cut < index + found.length) cut = index;
        }
        held = text.slice(cut);
        return mask(text.slice(0, cut));
      };
    },
  };
}
