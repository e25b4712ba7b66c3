/** Marks our own colours, so that no escape sequence in a model's or a command's text can pass for one. */
const SEAL = `;${Math.random().toString().slice(2, 10)}m`;

/** Of other sequences only the control characters go, so that none can hide text from a person at a gate. */
// oxlint-disable-next-line no-control-regex
const CONTROLS = /\x1b\[[\d;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

export type Paint = (text: string) => string;

function paint(on: number, off: number): Paint {
  return (text) => text && `\x1b[${on}${SEAL}${text}\x1b[${off}${SEAL}`;
}

export const bold = paint(1, 22);
export const dim = paint(2, 22);
export const red = paint(31, 39);
export const green = paint(32, 39);
export const yellow = paint(33, 39);
export const cyan = paint(36, 39);

/** Removes every control character but tabs, newlines and, with `colour`, our own styles. */
export function printable(text: string, colour = false): string {
  return text.replace(CONTROLS, (found) => (colour && found.endsWith(SEAL) ? `${found.slice(0, -SEAL.length)}m` : ''));
}
