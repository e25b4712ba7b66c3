import { planIdOf } from '../../journal/chain.ts';
import type { FrameOutcome, StepOutcome } from '../../journal/events.ts';
import { GENERATED_PROGRAM } from '../../journal/fold-steps.ts';
import { type Authority, isGranted, NO_PERMITS, narrow, USER_AUTHORITY } from '../../program/authority.ts';
import { HeddleError } from '../../program/errors.ts';
import { type CallStep, type Program, type Workflow, workflowOf } from '../../program/program.ts';
import { requireValid } from '../../program/valid.ts';
import { recall } from '../effects.ts';
import { type Opening, openFrame, runFrame } from '../frame.ts';
import { limited } from '../limits.ts';
import { fingerprintOf } from '../reuse.ts';
import type { Visit } from '../run.ts';
import { succeeded } from '../visit.ts';
import { argumentsOf, commandsIn } from './arguments.ts';
import { requireNoCycle } from './cycles.ts';
import { withSkills } from './turn.ts';

type Call = Visit<CallStep>;
type Returned = Extract<FrameOutcome, { status: 'succeeded' }>;

async function calleeOf(visit: Call): Promise<{ program: Program; planId: string; workflow: Workflow }> {
  const { step, frame, run, authority } = visit;
  const { target } = step;
  if ('workflow' in target) {
    return { program: frame.program, planId: frame.state.planId, workflow: workflowOf(frame.program, target.workflow) };
  }
  const arrival = { path: target.generated, step, authority, depth: frame.depth };
  const program = await recall(visit, GENERATED_PROGRAM, 'fact', async () =>
    requireNoCycle(frame, await run.host.compile(arrival)),
  );
  return { program, planId: planIdOf(program), workflow: workflowOf(program) };
}

/** A remote workflow has what its call site declares, which is nothing where that is silent. */
function authorityIn(callee: Workflow, { authority, declared, frame }: Call): Authority {
  const undeclared = callee.origin === 'remote' && frame.workflow.origin !== 'remote' && !declared;
  return narrow(undeclared ? narrow(authority, { permits: NO_PERMITS }) : authority, callee);
}

async function enter(visit: Call, opening: Opening): Promise<Returned> {
  const { name, budget } = opening.workflow;
  const body = (inner: Call): Promise<FrameOutcome> => runFrame(openFrame(inner, opening), inner);
  const land = await visit.run.host.takeOff(name);
  try {
    const outcome = await (budget
      ? limited(visit, { clock: 'callee', owner: `The workflow ${name}`, budget }, body)
      : body(visit));
    if (outcome.status === 'failed') throw HeddleError.from(outcome.error);
    return outcome;
  } finally {
    // A run that parks inside the call keeps it in flight.
    if (!visit.run.halted) await land();
  }
}

/** There is none where the result depends on something that cannot be named. */
async function cacheKey(visit: Call, { workflow, inputs, commands, entry }: Opening): Promise<string | null> {
  const { run, skills, tier, feedback } = visit;
  const { hash, effects } = workflow.contract;
  const { workspace } = visit;
  const { task, setting, run: id } = run.state.start;
  // An argument with the run's id may be a path into `run.dir`, whose files no stamp covers.
  if (commands.size > 0 || entry || JSON.stringify(inputs).includes(id)) return null;
  const [tree, ignored] = isGranted(effects.read) ? await Promise.all([workspace.stamp(), workspace.ignored()]) : [''];
  if (tree === undefined) return null;
  const sorted = Object.entries(inputs).toSorted(([a], [b]) => (a < b ? -1 : 1));
  // Authority matters only to a callee that can reach something. Any other is shared, whatever its call site permits.
  const reaches = [effects.read, effects.write, effects.exec, effects.tools, visit.authority.opened.net].some(
    isGranted,
  );
  const authority = reaches ? visit.authority : USER_AUTHORITY;
  return fingerprintOf({ ...visit, authority }, hash, [
    sorted,
    task,
    tree,
    ignored?.digest,
    setting,
    skills,
    tier,
    feedback,
  ]);
}

async function throughCache(visit: Call, opening: Opening): Promise<Returned & { reused?: boolean }> {
  const { host } = visit.run;
  const { key, hit } = await recall(visit, 'cache', 'fact', async () => {
    const found = await cacheKey(visit, opening);
    return { key: found, hit: found === null ? undefined : ((await host.cached(found)) as Returned | undefined) };
  });
  if (hit) return { ...hit, reused: true };
  const returned = await enter(visit, opening);
  const { result, outputs, feedback } = returned;
  if (key !== null && key === (await cacheKey(visit, opening))) {
    await host.cache(key, { status: 'succeeded', result, outputs, feedback });
  }
  return returned;
}

export async function callStep(visit: Call): Promise<StepOutcome> {
  const { step, frame, node } = visit;
  const { max_call_frames: deepest } = frame.program.settings.limits;
  if (frame.depth >= deepest) {
    throw new HeddleError('SEC-003', `Calls are nested more than ${deepest} deep. Raise "limits.max_call_frames".`);
  }
  const callee = await calleeOf(visit);
  const { inputs, bound } = await argumentsOf(visit, callee.workflow);
  const inner = {
    ...visit,
    authority: authorityIn(callee.workflow, visit),
    skills: withSkills(visit.skills, step.skills, frame.program),
    tier: step.complexity ?? visit.tier,
  };
  const commands = commandsIn(callee.workflow, inputs, inner.authority, bound);
  const entry = frame.state.current === node.address ? frame.state.inner : undefined;
  const opening = { ...callee, address: node.address, inputs, commands, depth: frame.depth + 1, caller: frame, entry };
  const returned: Returned & { reused?: boolean } = await (step.cache ? throughCache : enter)(inner, opening);
  const { outputs, result, feedback, reused } = returned;
  requireValid(step.returns, outputs, `Invalid outputs from ${callee.workflow.name}`);
  return succeeded(outputs, { result, feedback, reused });
}
