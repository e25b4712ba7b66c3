/** How long `work` takes, in milliseconds. */
export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/**
 * The least figure that each contender gives in some rounds, since whatever else the machine does can only add to it.
 * They take turns, so a busy spell meets them all.
 */
export async function best(contenders, rounds = 5) {
  const least = {};
  for (let round = 0; round < rounds; round++) {
    for (const [name, measure] of Object.entries(contenders)) {
      least[name] = Math.min(least[name] ?? Infinity, await measure());
    }
  }
  return least;
}

export const figure = (value) =>
  (value < 100 ? Number(value.toPrecision(3)) : Math.round(value)).toLocaleString('en-US');

export const verdictOf = ({ value, limit }) => (limit === undefined ? '' : value <= limit ? 'met' : 'missed');

/** Prints one figure, and hands it to `npm run bench`. `limit` is the most it may be, and `basis` says why. */
export function report({ what, value, unit = 'ms', limit, basis }) {
  const row = { what, value, unit, limit, basis };
  const target = limit === undefined ? '' : `  ${verdictOf(row)}: at most ${figure(limit)} ${unit}`;
  console.log(`${what}: ${figure(value)} ${unit}${target}${basis ? ` (${basis})` : ''}`);
  process.send?.(row);
}
