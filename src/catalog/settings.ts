import { join } from 'node:path';
import { parseConfig } from '../language/config.ts';
import { HeddleError } from '../program/errors.ts';
import { DEFAULT_LIMITS, DEFAULT_SETTINGS, type Settings } from '../program/settings.ts';
import { CONFIG_FILE } from './places.ts';
import { bytesToRead, orMissing, readText } from './shelf.ts';

/** A config that cannot be used is refused, never replaced by the defaults: it may hold the project's ceilings. */
export function readSettings(root: string): Settings {
  const text = orMissing(() => readText(join(root, CONFIG_FILE), bytesToRead(DEFAULT_LIMITS.max_file_mb), CONFIG_FILE));
  if (text === undefined) return DEFAULT_SETTINGS;
  if (typeof text !== 'string') throw new HeddleError('PARSE-001', `${text.missing} ${text.hint}`);
  const { settings, diagnostics } = parseConfig({ file: CONFIG_FILE, text });
  const first = diagnostics.find(({ severity }) => severity === 'error');
  if (!first) return settings;
  const { code, file, line, column, message, hint } = first;
  throw new HeddleError(code, `${file}:${line}:${column}: ${message} ${hint}`, { diagnostics });
}
