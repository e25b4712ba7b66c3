// The reference model: what a workflow means, with no journal, no replay, and nothing imported from src/.
import { setImmediate as settled } from 'node:timers/promises';
import { call } from './frames.ts';
import { CRASH, purseOf, reservedIn } from './money.ts';
import { visit } from './steps.ts';

/** Plays the schedule until the run has ended, or only people can move it. */
async function toNextStop(run) {
  for (;;) {
    await settled();
    const tick = run.ending ? 'idle' : run.world.tick();
    if (tick === 'idle') return run.ending?.status ?? 'held';
    if (tick !== 'crash') continue;
    run.reached('a crash between turns');
    run.life.abort(CRASH);
    run.life = new AbortController();
  }
}

/** `reached` is told of each construct and event that the program gets to. */
export async function evaluate({ workflows, inputs }, world, reached) {
  const root = purseOf(workflows.main.budget, purseOf({ usd: 20, agent_turns: 1000 }));
  const [steps, memory, holds] = [new Map(), new Map(), new Map()];
  const life = new AbortController();
  const run = { workflows, world, reached, visit, root, steps, memory, holds, life, queue: [], commands: 0, depth: 0 };
  function start() {
    run.ending = undefined;
    const top = { run, purses: [], depth: 0, signal: new AbortController().signal };
    void call(top, 'main', inputs, '').then((outcome) => (run.ending = outcome));
  }
  for (start(); ; ) {
    const status = await toNextStop(run);
    const open = run.ending ? [] : [...holds.values()].toSorted((a, b) => (a.address < b.address ? -1 : 1));
    const response = world.respond(status, open);
    if (!response) {
      reached(`a run that ends ${status}`);
      const { ending, commands, depth } = run;
      const outputs = status === 'succeeded' ? ending.value : {};
      // A call that a cancel cuts short is charged its reservation.
      const cents = root.spent + reservedIn(root);
      return { status, code: ending?.code, outputs, steps, cents, turns: root.taken, commands, depth };
    }
    purseOf(response.budget, root);
    for (const { address, release } of open) if ((response.at ?? address) === address) release(response);
    if (status !== 'failed') continue;
    reached('a failed run that is resumed');
    start();
  }
}
