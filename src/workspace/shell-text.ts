/** Words for a shell, each exactly as it is. Between single quotes, only a single quote means anything. */
export function quoted(...words: string[]): string {
  return words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(' ');
}
