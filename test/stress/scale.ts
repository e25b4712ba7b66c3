import { hash } from 'node:crypto';

/** `HEDDLE_STRESS=full` asks for the full counts, and `HEDDLE_STRESS_SEED` for other choices. */
const isFull = process.env.HEDDLE_STRESS === 'full';

export const SEED = Number(process.env.HEDDLE_STRESS_SEED ?? 1);

export const scaled = (quick: number, full: number) => (isFull ? full : quick);

/** Whole numbers below a bound, the same ones for the same seed. */
export function dice(seed: string) {
  let throws = 0;
  return (bound: number) => hash('sha256', `${SEED}:${seed}:${throws++}`, 'buffer').readUInt32LE() % bound;
}
