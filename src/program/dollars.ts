/** Cents, or below ten of them up to four places. It does without `Intl`, which takes long to load. */
export function dollars(usd: number): string {
  return `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2).replace(/(\.\d\d\d*?)0+$/, '$1')}`;
}
