import { asksAgain, cancel, failed, hold, ifSpent, kept, mostVisits, ok } from './basics.ts';

/** A held strand gives its place up. When all that are left are held, so does the strand above them. */
function placesOf({ strand: above, signal }, concurrency, strands) {
  let [free, left, held, resting, waking] = [concurrency, strands, 0, false, Promise.resolve()];
  const line = [];
  const take = () => (free > 0 ? (free -= 1) : new Promise((go) => line.push(go)));
  function give() {
    if (line.length > 0) line.shift()();
    else free += 1;
    if (signal.aborted || resting || held === 0 || held < left) return;
    resting = true;
    above?.rest();
  }
  return {
    take,
    leave() {
      left -= 1;
      give();
    },
    rest() {
      held += 1;
      give();
    },
    async wake() {
      held -= 1;
      if (resting) waking = above?.wake();
      resting = false;
      await waking;
      await take();
    },
  };
}

/** An item or a branch has visits, but no routes. */
async function alone(at, step, addressOf) {
  for (const place = kept(at, `strand ${addressOf(1)}`, { visit: 1, grants: 1 }); ; place.visit++) {
    if (place.visit > mostVisits(at, step) * place.grants) {
      await hold(at, addressOf(place.visit - 1), 'max_visits');
      place.grants += 1;
    }
    const address = addressOf(place.visit);
    const outcome = await at.run.visit(at, step, address);
    if (outcome.request === 'refused') await cancel(at);
    if (await asksAgain(at, outcome, address)) continue;
    if (step.human_gate !== true || outcome.status !== 'succeeded' || place.approved) return outcome;
    const { act, feedback } = await hold(at, address, 'human_gate');
    place.approved = act === 'approve';
    if (place.approved) return outcome;
    if (!feedback) await cancel(at);
  }
}

export async function fanOut(at, strands, { concurrency, allow_failures }) {
  const places = placesOf(at, concurrency, strands.length);
  let stopped = false;
  async function run({ step, names, addressOf }) {
    await places.take();
    const inner = { ...at, strand: places, names: { ...at.names, ...names } };
    const starts = !at.signal.aborted && (!stopped || at.run.steps.has(addressOf(1)));
    const outcome = starts ? await alone(inner, step, addressOf).catch(ifSpent) : undefined;
    if (!starts) at.run.reached('a strand that never starts');
    if (outcome?.status === 'failed') stopped = !allow_failures;
    places.leave();
    return outcome;
  }
  const outcomes = await Promise.all(strands.map(run));
  at.signal.throwIfAborted();
  const failure = outcomes.find((outcome) => outcome?.status === 'failed');
  if (failure && allow_failures) at.run.reached('an allowed failure');
  return failure && !allow_failures ? failed(failure.code) : ok(outcomes.map(({ value }) => value));
}
