import type { StepOutcome } from '../../journal/events.ts';
import type { AgentStep, Script, Step } from '../../program/program.ts';
import { timed } from '../limits.ts';
import type { Visit } from '../run.ts';
import { agentStep } from './agent.ts';
import { callStep } from './call.ts';
import { forEachStep, parallelStep } from './fan-out.ts';
import { scriptStep } from './script.ts';
import { askStep, decideStep, endStep, toolStep, waitStep } from './simple.ts';

type Kinds = { [Kind in Step['kind']]: (visit: Visit<Extract<Step, { kind: Kind }>>) => Promise<StepOutcome> };

async function javascriptStep(visit: Visit<AgentStep>, script: Script): Promise<StepOutcome> {
  return (await import('../javascript/run-script.ts')).runScript(visit, script);
}

/** An agent's time starts once it has a slot, and a command's timeout is the workspace's to enforce. */
const KINDS: Kinds = {
  agent: (visit) => (visit.step.javascript ? javascriptStep(visit, visit.step.javascript) : agentStep(visit)),
  script: scriptStep,
  call: (visit) => timed(visit, callStep),
  tool: (visit) => timed(visit, toolStep),
  decide: (visit) => timed(visit, decideStep),
  ask: askStep,
  wait: (visit) => timed(visit, waitStep),
  end: endStep,
  parallel: (visit) => timed(visit, parallelStep),
  for_each: (visit) => timed(visit, forEachStep),
};

/** One attempt of a step. */
export function perform(visit: Visit): Promise<StepOutcome> {
  if (visit.apart) return import('../isolation.ts').then(({ isolated }) => isolated(visit, perform));
  return (KINDS[visit.step.kind] as (visit: Visit) => Promise<StepOutcome>)(visit);
}
