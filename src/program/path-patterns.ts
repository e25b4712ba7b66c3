import { matchesGlob } from './glob.ts';

// Paths here are relative to the workspace, with `/` between segments. The workspace itself is ''.

/** Not written unless a pattern names them: they decide what runs next, and with whose rights. */
export const PROTECTED_FOLDERS = ['.heddle', '.claude', '.git', '.github/workflows'];

const GLOB = /[*?[\]{}]|[+@!]\(|^!/;
const ENV_FILE = /^\.env(\.(?!(.*\.)?(example|sample|template|dist)$).+)?$/i;

export function tidy(pattern: string): string {
  const segments = pattern.normalize('NFC').split('/');
  return segments.filter((segment, index) => segment !== '.' && (segment !== '' || index === 0)).join('/');
}

export function isWithin(path: string, folder: string): boolean {
  return folder === '' || path === folder || path.startsWith(`${folder}/`);
}

/** The file or folder that a plain path, `DIR/**` or `**` stands for. Another glob has none. */
export function subtreeOf(pattern: string): string | undefined {
  const path = tidy(pattern).replace(/(^|\/)\*\*$/, '');
  return GLOB.test(path) ? undefined : path;
}

/** A plain path stands for all that is beneath it too. */
export function matches(pattern: string, path: string): boolean {
  const subtree = subtreeOf(pattern);
  return subtree === undefined ? matchesGlob(tidy(pattern), path) : isWithin(path, subtree);
}

/** Whether `wide` matches all that `narrow` does, or no if that is hard to tell. To a glob, a plain path is a file. */
export function includes(wide: string, narrow: string): boolean {
  const [outer, inner] = [tidy(wide), tidy(narrow)];
  if (outer === inner) return true;
  const subtree = subtreeOf(outer);
  if (subtree !== undefined) return isWithin(inner, subtree);
  if (!GLOB.test(inner)) return matches(outer, inner);
  const anywhere = /^(.*?)\/?\*\*(\/[^/]+)$/.exec(outer);
  return anywhere !== null && isWithin(inner, anywhere[1] ?? '') && `/${inner}`.endsWith(anywhere[2] ?? '');
}

/** `.env` and `.env.local`, but not `.env.example`. */
export function isEnvFile(name: string): boolean {
  return ENV_FILE.test(name);
}

/** Letter case is ignored, as some file systems do. A nested repository's `.git` counts too. */
export function isProtected(path: string, mode: 'read' | 'write'): boolean {
  const lower = path.toLowerCase();
  const segments = lower.split('/');
  if (mode === 'read') return isEnvFile(segments.at(-1) ?? '');
  return segments.includes('.git') || PROTECTED_FOLDERS.some((folder) => isWithin(lower, folder));
}

/** The pattern spells out a protected path, where `**` only happens to match one. */
export function namesProtected(pattern: string, mode: 'read' | 'write'): boolean {
  const path = tidy(pattern);
  return isProtected(path, mode) || (mode === 'read' && /(^|\/)\.env\*$/.test(path));
}
