/** A pattern that matches just this text. Node 20 has no `RegExp.escape`. */
export function literally(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
