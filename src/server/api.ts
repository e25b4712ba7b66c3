import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { etag } from 'hono/etag';
import type { RunStatus } from '../journal/events.ts';
import { isFinished } from '../journal/state.ts';
import { HeddleError, messageOf } from '../program/errors.ts';
import type { Project } from '../project/api.ts';
import type { Json } from '../schema/json.ts';
import { fieldFor, propertiesOf } from './forms.ts';
import { liveGraph, type Sight } from './live-graph.ts';
import { orderFrom } from './orders.ts';
import { openReader } from './reading.ts';
import { inboxOf, runList, runView } from './runs.ts';
import { stepViewer } from './steps.ts';
import { timelineOf } from './timeline.ts';
import type { About, Order, WorkflowView } from './views.ts';
import type { Writing } from './writing.ts';

export interface Service {
  project: Project;
  scripted: boolean;
  /** Resolves with the run's id once the order is on disk. The run goes on by itself. */
  dispatch(order: Order): Promise<string>;
  writing: Writing;
}

const MAX_BODY_MB = 8;

function sightOf({ req }: Context): Sight {
  const { step, hold, around } = req.query();
  return { step, hold, around, open: req.queries('open') ?? [], shut: req.queries('shut') ?? [] };
}

function refuse(message: string): never {
  throw new HeddleError('RUN-011', message);
}

export function apiOf(service: Service): Hono {
  const { project, scripted } = service;
  const read = openReader(project);
  const viewStep = stepViewer(project, service.writing);
  const limited = bodyLimit({
    maxSize: MAX_BODY_MB * 2 ** 20,
    onError: () => refuse(`A request may have ${MAX_BODY_MB} MB at most.`),
  });
  // The page polls, and is sent a body only when that has changed.
  return new Hono()
    .get('*', etag())
    .get('/about', (c) => c.json({ root: project.root, scripted } satisfies About))
    .get('/inbox', async (c) => c.json(await inboxOf(project)))
    .get('/runs', async (c) => {
      const { q: text, status, before } = c.req.query();
      return c.json(await runList(project, { text, before, statuses: status ? [status as RunStatus] : undefined }));
    })
    .get('/runs/:run', async (c) => {
      const run = await project.summary(c.req.param('run'));
      const reading = isFinished(run.status) ? undefined : await read(run.run, { hasty: true });
      return c.json(runView(run, c.req.query('hold'), reading?.partial ? undefined : reading?.state));
    })
    .get('/runs/:run/graph', async (c) => {
      const reading = await read(c.req.param('run'), { hasty: true });
      return c.json(liveGraph(reading.program, sightOf(c), reading));
    })
    .get('/runs/:run/timeline', async (c) => {
      const { from, step } = c.req.query();
      return c.json(timelineOf(await read(c.req.param('run')), { from: from ? Number(from) || 0 : undefined, step }));
    })
    .get('/runs/:run/step', async (c) =>
      c.json(await viewStep(await read(c.req.param('run')), c.req.query('step') ?? '')),
    )
    .get('/workflows', async (c) => c.json(await project.list()))
    .get('/workflows/:name', async (c) => {
      const contract = await project.explain(c.req.param('name'));
      const [fields, outputs] = [contract.parameters.map(fieldFor), propertiesOf(contract.outputs).map(fieldFor)];
      return c.json({ contract, fields, outputs } satisfies WorkflowView);
    })
    .get('/workflows/:name/graph', async (c) =>
      c.json(liveGraph(await project.program(c.req.param('name')), sightOf(c))),
    )
    .post('/orders', limited, async (c) => {
      const body = await c.req.json<Json>().catch(() => refuse('The request is not JSON.'));
      return c.json({ run: await service.dispatch(orderFrom(body)) });
    })
    .all('*', (c) => c.json({ error: { code: 'RUN-011', message: `There is nothing at ${c.req.path}.` } }, 404))
    .onError((error, c) =>
      error instanceof HeddleError
        ? c.json({ error: error.failure }, 400)
        : c.json({ error: { code: 'INTERNAL', message: messageOf(error) } }, 500),
    );
}
