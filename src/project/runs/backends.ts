import { codingAgentOf, isCodingAgent } from '../../agents/backends/acp/installed.ts';
import { serviceOf } from '../../agents/backends/acp/service.ts';
import { availableModels, hasPrice } from '../../agents/providers/available.ts';
import type { Program } from '../../program/program.ts';
import { own } from '../../schema/json.ts';
import type { AgentServices } from '../../workspace/sandbox/preflight.ts';
import type { BackendPromises } from '../api.ts';
import { type Chosen, modelLists, modelListsOf } from './models.ts';

/** How each coding agent that a step may be given would start. It throws where one could not be held to the step. */
export function agentServices(program: Program, start: Chosen, env: NodeJS.ProcessEnv): AgentServices {
  return (step, authority) =>
    [...new Set(modelListsOf(program, start, step).flat())].filter(isCodingAgent).flatMap((model) => {
      const agent = codingAgentOf(model, program.settings);
      const needs = new Set(step.tools.flatMap((name) => own(program.tools, name)?.needs ?? []));
      return agent ? serviceOf(model, agent, { authority, needs, writes: step.writes }, env) : [];
    });
}

/** What each model that a run would use, as things are set up now, can promise. */
export function backendsOf(program: Program, env: NodeJS.ProcessEnv): Promise<BackendPromises[]> {
  const { settings } = program;
  const lists = modelLists(program, { budget: {}, foundModel: availableModels(env, settings)[0] });
  return Promise.all(
    [...new Set(lists.flatMap(({ models }) => models))].map(async (model) => {
      const isOwnLoop = !isCodingAgent(model);
      const priced = await hasPrice(model, settings);
      return { model, reserves_each_call: isOwnLoop, resumes_mid_turn: isOwnLoop, exact_tools: isOwnLoop, priced };
    }),
  );
}
