import { randomBytes } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { availableModels, providerKeyNames } from '../../agents/providers/available.ts';
import { textOf } from '../../catalog/shelf.ts';
import { admitInputs } from '../../engine/signature.ts';
import { planIdOf } from '../../journal/chain.ts';
import { JOURNAL_FORMAT, type RunStart } from '../../journal/events.ts';
import type { Answers } from '../../program/answers.ts';
import { sha256 } from '../../program/digest.ts';
import { HeddleError, messageOf, refusalFor } from '../../program/errors.ts';
import { type Program, workflowOf } from '../../program/program.ts';
import type { Limits } from '../../program/settings.ts';
import type { JsonObject } from '../../schema/json.ts';
import { secretsNeeded } from '../../workspace/sandbox/preflight.ts';
import type { RunOptions } from '../api.ts';
import { type Context, catalogOf } from '../context.ts';
import { programOf, sourceOf } from '../workflows/checking.ts';
import { asJson } from './function-tools.ts';
import { admitBudget, requireReady } from './readiness.ts';
import { mayHoldSecret, typedMasker } from './typed-secrets.ts';

/** A run that has passed every check, and has left no mark yet. */
export interface Plan {
  program: Program;
  start: RunStart;
}

const SECRET_TYPED =
  'The task or an input held a secret\'s value, which now reads ***. A command gets a secret through its "secrets".';

async function readAnswers(given: string | JsonObject, cwd: string, limits: Limits): Promise<Answers> {
  const { parseAnswers } = await import('../../language/answers.ts');
  const file = typeof given === 'string' ? given : 'answers';
  let text: string;
  try {
    text = given === file ? textOf(readFileSync(resolve(cwd, file))) : JSON.stringify(given, null, 1);
  } catch (error) {
    throw new HeddleError('RUN-011', `The answers cannot be read from ${file}: ${messageOf(error)}`);
  }
  const { answers, diagnostics } = parseAnswers({ file, text }, limits);
  const refusal = refusalFor(diagnostics);
  if (refusal) throw refusal;
  return answers as Answers;
}

/** The repository's instructions are part of every agent's context, so a cache or a fork depends on them. */
function guidesIn(root: string): (string | undefined)[] {
  return ['AGENTS.md', 'CLAUDE.md'].map((name) => {
    const path = join(root, name);
    return statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path, 'utf8') : undefined;
  });
}

async function modelNotices(program: Program, start: RunStart): Promise<string[]> {
  if (!start.foundModel || !workflowOf(program).contract.effects.agents) return [];
  const { modelLists } = await import('./models.ts');
  const needed = modelLists(program, { budget: {} }).some(({ models }) => models.length === 0);
  return needed ? [`No model is configured, so this run uses ${start.foundModel}. "heddle init" sets one.`] : [];
}

/** It starts nothing and reads nothing, so a secret reaches it only if one is typed in. Finding their names means reading every workflow. */
function isSealedOff(program: Program): boolean {
  return workflowOf(program).contract.guarantees.deterministic && program.settings.setup.length === 0;
}

function inputsGiven({ inputs }: RunOptions): JsonObject {
  try {
    return asJson(inputs ?? {}) as JsonObject;
  } catch (error) {
    throw new HeddleError('RUN-002', `The inputs have to be JSON values: ${messageOf(error)}`);
  }
}

/** `pinned` are the answers of the run that this one is a fork of. */
export async function planRun(context: Context, target: string, options: RunOptions, pinned?: Answers): Promise<Plan> {
  const { root, env, cwd } = context;
  const { task: typedTask = '', model, byModel } = options;
  if (typeof typedTask !== 'string')
    throw new HeddleError('RUN-011', 'The task has to be text. Other values are inputs.');
  const catalog = catalogOf(context);
  const source = await sourceOf(catalog, target);
  const program = await programOf(catalog, source);
  const { settings } = program;
  const workflow = workflowOf(program);
  const typed = { task: typedTask, inputs: inputsGiven(options) };
  const named = isSealedOff(program) && !mayHoldSecret(typed, { env, settings }) ? [] : catalog.secretNames();
  const secrets = [...new Set([...named, ...secretsNeeded(program), ...providerKeyNames(settings)])];
  const masked = typedMasker({ env, secrets, settings });
  const task = masked(typed.task);
  const given = Object.fromEntries(Object.entries(typed.inputs).map(([name, value]) => [name, masked(value)]));
  const inputs = admitInputs(workflow, given);
  const answers = options.answers === undefined ? pinned : await readAnswers(options.answers, cwd, settings.limits);
  const isSettled = answers ?? model ?? settings.model ?? !workflow.contract.effects.agents;
  const foundModel = isSettled ? undefined : availableModels(env, settings)[0];
  const start: RunStart = {
    format: JOURNAL_FORMAT,
    run: randomBytes(6).toString('hex'),
    workflow: workflow.name,
    target: catalog.workflowNames().includes(target) || target.startsWith('registry:') ? target : `./${source.file}`,
    project: root,
    workspace: root,
    planId: planIdOf(program),
    task,
    inputs,
    given: Object.keys(given),
    budget: admitBudget(options.budget),
    model,
    foundModel,
    answers,
    byModel,
    context: options.context ?? root,
    setting: sha256(JSON.stringify([answers, model, foundModel, guidesIn(root)])),
    implemented: catalog.implemented(),
    secrets,
    notices: [],
  };
  start.notices = [...(await requireReady(context, program, start)), ...(await modelNotices(program, start))];
  if (JSON.stringify(typed) !== JSON.stringify({ task, inputs: given })) start.notices.push(SECRET_TYPED);
  return { program, start };
}
