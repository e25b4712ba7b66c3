import type { Bounds, Effects, Guarantees } from '../../program/contract.ts';
import { dollars } from '../../program/dollars.ts';
import type { BackendPromises, Explanation } from '../../project/api.ts';
import { isObject, type Schema } from '../../schema/json.ts';
import { describeType, fieldOf } from '../../schema/shape.ts';
import { type Invocation, word } from '../invocation.ts';
import { present } from '../output.ts';
import { bold, cyan, dim } from '../style.ts';
import { grouped, section, table } from '../text.ts';
import { implementationLines, inputLines } from '../views/parameters.ts';
import { mark } from '../views/status.ts';

const NONE = [dim('  none')];

function orNone(lines: string[]): string[] {
  return lines.length > 0 ? lines : NONE;
}

/** A tool has arguments, which are not flags. */
function argumentLines(inputs: Schema): string[] {
  const required = Array.isArray(inputs.required) ? inputs.required : [];
  const rows = Object.entries(isObject(inputs.properties) ? inputs.properties : {}).map(([name, stated]) => {
    const description = isObject(stated) && typeof stated.description === 'string' && stated.description.trim();
    const notes = [description, required.includes(name) && dim('(required)')];
    return [`${cyan(name)} <${describeType(fieldOf(inputs, name) ?? {})}>`, notes.filter(Boolean).join(' ')];
  });
  return table(rows);
}

function outputLines({ kind, outputs }: Explanation): string[] {
  if (!isObject(outputs.properties)) return kind === 'tool' ? [`  ${describeType(outputs)}`] : [];
  const typeOf = (name: string): Schema => fieldOf(outputs, name) ?? {};
  return table(Object.keys(outputs.properties).map((name) => [cyan(name), describeType(typeOf(name))]));
}

function effectLines({ agents, agent_writes, person, ...permits }: Effects): string[] {
  const grants = Object.entries(permits).filter(([, grant]) => grant === true || grant.length > 0);
  return table([
    ...grants.map(([key, grant]) => [key, grant === true ? 'any' : grant.join(', ')]),
    ...(agents ? [['agents', agent_writes ? 'call a model, and may change the workspace' : 'call a model']] : []),
    ...(person ? [['people', 'may be asked at a gate or a question']] : []),
  ]);
}

function boundLines({ agent_turns, commands, depth, usd }: Bounds): string[] {
  const shown = (bound: number | null, format = grouped): string =>
    bound === null ? "only the run's budget bounds it" : format(bound);
  return table([
    ['agent turns', shown(agent_turns)],
    ['commands', shown(commands)],
    ['call depth', shown(depth)],
    ['cost', shown(usd, dollars)],
  ]);
}

function guaranteeLines(guarantees: Guarantees): string[] {
  return Object.entries(guarantees).map(([name, holds]) => {
    const words = name.replaceAll('_', ' ');
    return holds ? `  ${mark('succeeded')} ${words}` : dim(`  - not ${words}`);
  });
}

function backendLines(backends: BackendPromises[] = []): string[] {
  const rows = backends.map(({ model, reserves_each_call, resumes_mid_turn, exact_tools, priced }) => [
    cyan(model),
    [
      reserves_each_call ? 'each call is reserved before it is sent' : 'spend is checked between turns',
      resumes_mid_turn ? 'a crash repeats no finished work' : 'a turn cut short by a crash may repeat',
      exact_tools ? "it has only the step's tools" : 'it has file and shell tools of its own, inside the sandbox',
      priced ? 'its cost is known' : 'its cost is unknown',
    ].join('\n'),
  ]);
  return rows.length > 0 ? section('Back ends', table(rows)) : [];
}

export async function explain(invocation: Invocation): Promise<void> {
  const contract = await (await invocation.project()).explain(word(invocation, 0));
  const { name, kind, description, results, errors } = contract;
  present(invocation, contract, () => [
    `${bold(name)} ${dim(`· ${kind}`)}`,
    ...(description ? [description.trim()] : []),
    ...section('Inputs', orNone(kind === 'tool' ? argumentLines(contract.inputs) : inputLines(contract.parameters))),
    ...section('Outputs', orNone(outputLines(contract))),
    ...section('Results', table([[results.join(', ') || dim('none')]])),
    ...section('Errors', table([[errors.join(', ') || dim('none')]])),
    ...section('Effects', orNone(effectLines(contract.effects))),
    ...section('Worst case, until a person grants more', boundLines(contract.bounds)),
    ...section('Guarantees', guaranteeLines(contract.guarantees)),
    ...backendLines(contract.backends),
    ...implementationLines(contract),
    ...section('Semantic hash', [`  ${contract.hash}`]),
  ]);
}
