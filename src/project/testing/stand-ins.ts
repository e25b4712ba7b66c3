import { answerFor, answerKeys, visitAt } from '../../agents/backends/answer-key.ts';
import type { StandIns } from '../../engine/host.ts';
import type { Tool } from '../../engine/ports.ts';
import { INPUT_PREFIX } from '../../journal/fold-steps.ts';
import { HeddleError } from '../../program/errors.ts';
import type { TestAnswer, TestCase } from '../../program/test-case.ts';
import { own } from '../../schema/json.ts';

type Answers = TestCase['answers'];

/** A step's own command has its address. A hook or an `exec` input is answered like a step inside it. */
export function commandAddress(address: string, key: string): string {
  if (key === 'command') return address;
  const name = key.startsWith(INPUT_PREFIX) ? key.split(/[:.]/).at(-1) : key.split(':')[0];
  return `${address}/${name}#${visitAt(address)}`;
}

function only(answers: Answers, fits: (answer: TestAnswer, key: string) => boolean): Answers {
  return Object.fromEntries(Object.entries(answers).filter(([key, list]) => list.some((one) => fits(one, key))));
}

const isForCommand = ({ exit, stdout }: TestAnswer): boolean => exit !== undefined || stdout !== undefined;
const isForTool = ({ value, error }: TestAnswer): boolean => value !== undefined || error !== undefined;

function reachesOut({ signature }: Tool): boolean {
  return signature.needs === 'tools' || signature.needs === 'net';
}

function answered(tool: Tool, { value = null, error }: TestAnswer): Tool {
  const failure = new HeddleError('RUN-001', `${tool.signature.name} failed: ${error}`);
  return { ...tool, run: () => (error === undefined ? Promise.resolve(value) : Promise.reject(failure)) };
}

/** What answers for commands and tools in one test. `onRealWork` hears of each that runs and may change files. */
export function standInsOf(answers: Answers, onRealWork: () => void): StandIns {
  const ofCommands = only(answers, isForCommand);
  const ofTools = only(answers, isForTool);
  // A `value` under "*" is most often meant for the agents, so it leaves the tools that can run alone.
  const ofNamedTools = only(ofTools, (_, key) => key !== '*');
  const calls = new Map<string, number>();
  const byName = (name: string): TestAnswer | undefined => {
    const list = own(ofTools, name) ?? [];
    calls.set(name, (calls.get(name) ?? 0) + 1);
    return list[Math.min(calls.get(name) as number, list.length) - 1];
  };
  return {
    command(address, key) {
      const answer = answerFor(ofCommands, commandAddress(address, key));
      if (!answer || !isForCommand(answer)) {
        onRealWork();
        return undefined;
      }
      const { exit = 0, stdout = '' } = answer;
      return { exit, stdout, output: stdout, timedOut: false, truncated: false, durationMs: 0, hints: [] };
    },
    tool(tool, step) {
      const { name } = tool.signature;
      const ofStep = (among: Answers): TestAnswer | undefined => (step ? answerFor(among, step) : undefined);
      const answer = ofStep(ofNamedTools) ?? byName(name) ?? (reachesOut(tool) ? ofStep(ofTools) : undefined);
      if (answer) return answered(tool, answer);
      if (tool.signature.needs !== 'read') onRealWork();
      if (!reachesOut(tool)) return tool;
      const key = step ? answerKeys(step).at(-2) : name;
      throw new HeddleError('SEC-006', `A test never calls ${name}. Add "${key}": {value: …} to its "answers".`);
    },
  };
}
