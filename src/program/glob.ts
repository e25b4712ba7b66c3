import picomatch from 'picomatch';

const matchers = new Map<string, (path: string) => boolean>();

/** It stands apart, so that a run whose paths are all plain never loads the library. */
export function matchesGlob(glob: string, path: string): boolean {
  const matcher = matchers.get(glob) ?? picomatch(glob, { dot: true });
  matchers.set(glob, matcher);
  return matcher(path);
}
