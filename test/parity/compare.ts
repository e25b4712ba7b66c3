import { expect } from 'vitest';
import { execute } from './engine.ts';
import { generate } from './generate.ts';
import { evaluate } from './model/evaluate.ts';
import { worldOf } from './world.ts';

/** Runs the program of a seed on both. `note` is told of each construct and event that it gets to. */
export async function compare(place, seed, note) {
  let program, bounds;
  for (let draft = 0; !bounds; draft++) bounds = await place.boundsOf((program = generate(seed, draft)));
  const [ideal, real] = [worldOf(program), worldOf(program)];
  const { depth, ...expected } = await evaluate(program, ideal, note);
  const { lost, ...actual } = await execute(place, program, real, note);
  const label = `seed ${seed}, which crashes ${program.crashes}: ${JSON.stringify(program.workflows)}`;
  expect.soft(real.story, label).toEqual(ideal.story);
  const unknown = program.crashes === 'at commits' ? lost : 0;
  expect.soft({ ...actual, cents: actual.cents - unknown }, label).toEqual({ ...expected, proved: true });
  const used = { agent_turns: actual.turns, commands: actual.commands, usd: actual.cents / 100, depth };
  for (const [name, amount] of real.granted ? [] : Object.entries(used)) {
    expect.soft(amount, `the bound on ${name}, at ${label}`).toBeLessThanOrEqual(bounds[name] ?? Infinity);
    if (amount > 1 && amount === bounds[name]) note(`the bound on ${name}`);
  }
}
