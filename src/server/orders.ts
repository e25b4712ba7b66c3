import type { RunSummary } from '../journal/views.ts';
import { requireValid } from '../program/valid.ts';
import type { DriveOptions, Project } from '../project/api.ts';
import { isObject, type Json, type Schema } from '../schema/json.ts';
import { objectOf } from '../schema/shape.ts';
import { answerFrom, valuesFrom } from './forms.ts';
import type { Order } from './views.ts';

const TEXT = { type: 'string' };
const AMOUNT = { type: 'number' };
const FILLED = { type: 'object', additionalProperties: TEXT };

function shape(required: Record<string, Schema>, optional: Record<string, Schema> = {}): Schema {
  return objectOf({ action: TEXT, ...required, ...optional }, Object.keys(required));
}

const DECISION = shape({ run: TEXT, at: TEXT }, { feedback: TEXT });
const SHAPES: Record<Order['action'], Schema> = {
  start: shape(
    { workflow: TEXT, task: TEXT, filled: FILLED },
    { model: TEXT, usd: AMOUNT, worktree: { type: 'boolean' } },
  ),
  approve: DECISION,
  reject: DECISION,
  answer: shape({ run: TEXT, at: TEXT, filled: FILLED }),
  resume: shape({ run: TEXT }, { feedback: TEXT, budget: { type: 'object', additionalProperties: AMOUNT } }),
  steer: shape({ run: TEXT, text: TEXT }, { at: TEXT }),
  fork: shape({ run: TEXT }, { from: TEXT }),
  cancel: shape({ run: TEXT }),
};

export function orderFrom(body: Json): Order {
  const action = isObject(body) ? body.action : undefined;
  requireValid({ enum: Object.keys(SHAPES) }, action ?? null, 'The request needs an "action"');
  requireValid(SHAPES[action as Order['action']], body, `That is no request to ${action as string}`);
  return body as Order;
}

/** Drives the order's run to its next stop. `answers` is a file that stands in for the model in a new run. */
export async function carryOut(
  project: Project,
  order: Order,
  { answers, ...watching }: DriveOptions & { answers?: string },
): Promise<RunSummary> {
  switch (order.action) {
    case 'start': {
      const { workflow, task, filled, model, usd, worktree } = order;
      const inputs = valuesFrom((await project.parameters(workflow)).parameters, filled);
      return project.run(workflow, { task, inputs, model, budget: { usd }, worktree, answers, ...watching });
    }
    case 'approve':
    case 'reject':
      return project[order.action](order.run, { at: order.at, feedback: order.feedback, ...watching });
    case 'answer': {
      const { run, at, filled } = order;
      const question = (await project.summary(run)).holds.find(({ address, kind }) => address === at && kind === 'ask');
      return project.answer(run, answerFrom(question?.schema, filled), { at, ...watching });
    }
    case 'resume':
      return project.resume(order.run, { feedback: order.feedback, budget: order.budget, ...watching });
    case 'steer':
      return project.steer(order.run, order.text, { at: order.at });
    case 'fork':
      return project.fork(order.run, { from: order.from, ...watching });
    case 'cancel':
      return project.cancel(order.run);
  }
}
