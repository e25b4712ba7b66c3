/** One word for a shell, which reads it exactly as it is. Between single quotes, only a single quote means anything. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}
