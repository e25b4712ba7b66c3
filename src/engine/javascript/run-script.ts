import type { StepOutcome } from '../../journal/events.ts';
import { HeddleError } from '../../program/errors.ts';
import type { AgentStep, Script } from '../../program/program.ts';
import { asText, clip } from '../../program/template.ts';
import { requireValid } from '../../program/valid.ts';
import type { Json } from '../../schema/json.ts';
import { onAbort, unlessAborted } from '../abort.ts';
import { warn } from '../effects.ts';
import { limited } from '../limits.ts';
import { controller, emit, type Visit } from '../run.ts';
import { succeeded } from '../visit.ts';
import { Calls } from './calls.ts';
import type { Machine } from './machine.ts';
import { Rounds } from './rounds.ts';

const REPORTED_CHARACTERS = 60_000;

/** A script that states no input may be given a list or a text in place of an object. */
function argsOf({ frame, run }: Visit, script: Script): Json {
  const { inputs } = frame.state;
  const names = Object.keys(inputs);
  if (script.submitted) return script.submitted.args;
  if (script.typed) return inputs;
  if (names.length === 1 && inputs.args !== undefined) return inputs.args;
  return (names.length === 0 && frame.depth === 1 && run.state.start.task) || inputs;
}

async function converse(visit: Visit<AgentStep>, machine: Machine, calls: Calls, rounds: Rounds): Promise<Json> {
  const { node, signal, activity } = visit;
  const { address } = node;
  let logged = 0;
  for (;;) {
    const { settlements, allowance } = await rounds.next();
    const ending = await activity.work(signal, async () => {
      const slice = await unlessAborted(machine.advance(settlements, allowance), signal);
      const isLost = slice.ending && 'failure' in slice.ending;
      for (const message of slice.messages) {
        if ('id' in message) {
          if (!isLost) rounds.add(message.id, calls.make(message));
        } else if (message.type === 'warning') warn(visit, message.text, { ofRun: true });
        else if (++logged > (node.logged ?? 0)) {
          emit(visit, { type: 'step.logged', address, kind: message.type, text: message.text });
        }
      }
      return slice.ending;
    });
    if (ending && 'value' in ending) return ending.value;
    if (ending) throw new HeddleError('RUN-008', ending.failure);
    if (rounds.isOwed) continue;
    const stuck = 'The script waits for a promise that nothing will settle, as none of its calls is under way.';
    throw new HeddleError('RUN-008', `${visit.step.javascript?.file}: ${stuck}`);
  }
}

/** A script ends once it has returned and none of its calls is under way. If it fails, they are stopped. */
async function play(outer: Visit<AgentStep>, script: Script, machine: Machine): Promise<Json> {
  const own = controller();
  const unlink = onAbort(outer.signal, () => own.abort(outer.signal.reason));
  const visit = { ...outer, signal: own.signal };
  const calls = new Calls(visit, (reason) => own.abort(reason));
  const rounds = new Rounds(visit, calls.ranks);
  try {
    const value = await converse(visit, machine, calls, rounds);
    own.signal.throwIfAborted();
    const { succeeded: answered, failures } = calls.agents;
    if (answered > 0 || failures.length === 0) return value;
    throw new HeddleError('RUN-008', `${script.file}: Every agent of the script failed. ${failures[0]}`);
  } catch (thrown) {
    const { message } = outer.run.failureOf(thrown);
    own.abort(new HeddleError('RUN-008', `Stopped, as its script failed. ${message}`));
    throw thrown;
  } finally {
    machine.stop();
    await rounds.drain();
    unlink();
  }
}

/** A script that waits only for a person gives up its interpreter, since a fan-out may hold thousands of them. */
async function host(visit: Visit<AgentStep>, script: Script): Promise<Json> {
  const { body, file } = script;
  const { limits } = visit.frame.program.settings;
  const machine = await visit.run.host.startScript({ body, file, args: argsOf(visit, script), limits });
  let rest: NodeJS.Immediate | undefined;
  const onChange = (busy: boolean): void => {
    clearImmediate(rest);
    if (!busy) rest = setImmediate(() => machine.stop());
  };
  return visit.activity.child({ onChange }, (activity) => play({ ...visit, activity }, script, machine));
}

/** The work of a step that is a script. */
export async function runScript(visit: Visit<AgentStep>, script: Script): Promise<StepOutcome> {
  const minutes = visit.frame.program.settings.limits.script_minutes;
  const limit = { clock: 'script', owner: script.file, budget: { minutes } } as const;
  const value = await limited(visit, limit, (inner) => host(inner, script));
  requireValid(visit.step.returns, value, `Invalid result from ${script.file}`);
  const report = value === null ? undefined : clip(asText(value), REPORTED_CHARACTERS);
  return succeeded(value, { report, feedback: script.callsAgents ? [] : undefined });
}
