import type { UsageView } from '../src/journal/views.ts';
import { dollars } from '../src/program/dollars.ts';

const UNITS: [Intl.RelativeTimeFormatUnit, number][] = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
];
const relative = new Intl.RelativeTimeFormat('en', { numeric: 'auto', style: 'short' });

export function ago(iso: string): string {
  const ms = Date.now() - Date.parse(iso);
  const [unit, size] = UNITS.find(([, each]) => ms >= each) ?? [];
  return unit && size ? relative.format(-Math.floor(ms / size), unit) : 'just now';
}

export function span(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 60_000) return `${(Math.floor(ms / 100) / 10).toFixed(1)} s`;
  const minutes = Math.floor(ms / 60_000);
  return minutes < 60
    ? `${minutes} min ${Math.floor(ms / 1000) % 60} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function amount(number: number): string {
  return number.toLocaleString('en-US');
}

/** Empty where nothing was spent. A price that is not known is never shown as none. */
export function spent({ usd }: UsageView): string {
  return usd === null ? 'cost unknown' : usd > 0 ? dollars(usd) : '';
}

export function tokens({ input_tokens, output_tokens }: UsageView): string {
  return input_tokens + output_tokens > 0 ? `${amount(input_tokens)} tokens in, ${amount(output_tokens)} out` : '';
}

/** Drops terminal colours, and spells out the characters that would reorder what a person is approving. */
export function legible(text: string): string {
  return text
    .replace(/\p{Cc}\[[\d;]*m/gu, (code) => (code.startsWith('\u001b') ? '' : code))
    .replace(/[\u202a-\u202e\u2066-\u2069]/g, (sign) => `<U+${sign.charCodeAt(0).toString(16).toUpperCase()}>`);
}
