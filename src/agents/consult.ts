import type { Turn } from '../engine/ports.ts';
import type { ToolCall } from '../journal/events.ts';
import { HeddleError } from '../program/errors.ts';
import type { Role } from '../program/program.ts';
import type { Json } from '../schema/json.ts';
import type { Backend, Briefing } from './backend.ts';
import { modelChoice } from './choice.ts';
import { consultContext } from './context.ts';
import { Toolbox } from './toolbox.ts';
import { type AgentTool, engineTool, refusal, signaturesOf, textArgument } from './tools.ts';

export const CALL_AGENT = 'call_agent';
const CONSULTS_PER_TURN = 3;

export interface Caller extends Pick<Briefing, 'scope' | 'tally' | 'choice'> {
  turn: Turn;
  backend: Backend;
}

/** The role's tools that only read and that its caller has too, so that asking for help widens nothing. */
function readingTools({ scope, turn }: Caller, role: Role): AgentTool[] {
  return signaturesOf(scope, role.tools)
    .filter(({ name, needs }) => needs !== 'write' && needs !== 'tools' && turn.step.tools.includes(name))
    .map((signature) => engineTool(scope, signature, true));
}

async function consult(caller: Caller, role: Role, question: string, visit: number): Promise<string> {
  const { scope, tally, turn, backend } = caller;
  const context = await scope.recall(tally.key('consult'), 'fact', () => consultContext(scope, role, turn, question));
  const choice = modelChoice(scope, role, context.tier);
  const session = backend.open({
    scope,
    tally,
    context,
    address: `${scope.address}/${role.name}#${visit}`,
    choice: { ...choice, model: choice.model ?? caller.choice.model },
    tools: new Toolbox(scope, tally, () => ({ tools: readingTools(caller, role) })),
  });
  const { text, truncated } = await session.work().finally(() => session.close?.());
  return truncated ? `${text}\n[The answer was cut short.]` : text;
}

/** It has no lane: a consult shares the turn's keys and counts, so its place among the calls must never vary. */
export function consultTool(caller: Caller): AgentTool {
  const { scope, turn } = caller;
  const roles = Object.entries(scope.program.roles).flatMap(([key, role]) => (key === turn.step.role ? [] : [role]));
  const names = [...new Set(roles.map(({ name }) => name))];
  const asked: Role[] = [];

  async function answer(args: Json): Promise<ToolCall> {
    const role = roles.find(({ name }) => name === textArgument(args, 'agent'));
    const question = textArgument(args, 'task');
    if (!role) return refusal(CALL_AGENT, args, 'SEC-004', `\`agent\` has to be another role: ${names.join(', ')}.`);
    if (!question) return refusal(CALL_AGENT, args, 'RUN-002', '`task` has to be the question, as text.');
    if (asked.length === CONSULTS_PER_TURN) {
      return refusal(CALL_AGENT, args, 'SEC-004', `A turn may consult ${CONSULTS_PER_TURN} times at most.`);
    }
    asked.push(role);
    const visit = asked.filter((earlier) => earlier === role).length;
    try {
      return { tool: CALL_AGENT, args, ok: true, output: await consult(caller, role, question, visit) };
    } catch (error) {
      // A spent budget or an abort is the step's, and ends it.
      if (!(error instanceof HeddleError) || (error.code !== 'RUN-010' && error.code !== 'RUN-006')) throw error;
      return refusal(CALL_AGENT, args, error.code, error.message);
    }
  }

  return {
    name: CALL_AGENT,
    description: `Asks another role, which can only read and sees none of this conversation. At most ${CONSULTS_PER_TURN} times.`,
    input: {
      type: 'object',
      properties: { agent: { type: 'string', enum: names }, task: { type: 'string' } },
      required: ['agent', 'task'],
    },
    useful: () => roles.length > 0,
    async call(key, args) {
      let answered: Promise<ToolCall> | undefined;
      const perform = (): Promise<ToolCall> => (answered ??= answer(args));
      const call = await scope.effect({ key, kind: 'tool', label: CALL_AGENT, encloses: true }, perform);
      // A replay has to walk through a finished consult too, or the turn's later keys and counts would differ.
      await perform();
      return call;
    },
  };
}
