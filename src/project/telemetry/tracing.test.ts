import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { LLMock } from '@copilotkit/aimock';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scratch } from '../../../test/scratch.ts';
import { openProject } from '../project.ts';

const plain = (attributes) => Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

async function collected(files, variables = {}, status = 200) {
  const requests = [];
  const collector = createServer(async (request, response) => {
    requests.push({ url: request.url, headers: request.headers, body: await buffer(request) });
    response.writeHead(status).end();
  });
  await new Promise((listening) => collector.listen(0, '127.0.0.1', listening));
  const all = {
    OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${collector.address().port}`,
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
    OTEL_EXPORTER_OTLP_TIMEOUT: '30000',
    ...variables,
  };
  for (const [name, value] of Object.entries(all)) vi.stubEnv(name, value);
  const p = scratch(files, all);
  const project = openProject(p.options);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    project.close();
    collector.close().closeAllConnections();
  });
  const spans = () =>
    requests
      .flatMap(({ body }) => JSON.parse(body).resourceSpans)
      .flatMap(({ scopeSpans, resource }) =>
        scopeSpans[0].spans.map((span) => ({ ...span, ...plain([...resource.attributes, ...span.attributes]) })),
      );
  return { ...p, project, requests, spans };
}

const nap = { w: 'steps: [{name: nap, wait: 0}]' };

test('a run is one trace over its holds, with names and no content', async () => {
  const { project, spans, requests } = await collected({
    w: 'steps: [{name: build, workflow: inner}, {name: lint, script: {command: sh, args: [-c, "echo private; exit 3"]}}]',
    inner: 'steps: [{name: plan, agent: architect, human_gate: true}]',
  });
  const answers = { plan: { text: 'private', calls: [{ tool: 'read_file', args: { path: 'private.txt' } }] } };
  const { run } = await project.run('w', { task: 'private', answers });
  await project.approve(run, { feedback: 'private' });
  const all = spans();
  const parentOf = ({ parentSpanId }) => all.find(({ spanId }) => spanId === parentSpanId)?.name;
  expect(all.map((span) => [span.name, parentOf(span), span['heddle.status'], span['error.type']].join())).toEqual([
    'chat scripted,invoke_agent plan,,',
    'execute_tool read_file,invoke_agent plan,,RUN-001',
    'invoke_agent plan,invoke_workflow inner,succeeded,',
    'invoke_workflow inner,invoke_workflow w,held,',
    'invoke_workflow w,,held,',
    'invoke_workflow inner,invoke_workflow w,succeeded,',
    'command lint,script lint,,RUN-001',
    'script lint,invoke_workflow w,failed,RUN-001',
    'invoke_workflow w,,failed,RUN-001',
  ]);
  expect(new Set(all.map((span) => [span.traceId, span['heddle.run.id'], span['service.name']].join())).size).toBe(1);
  expect(all.flatMap(({ events }) => events.map(({ name }) => name))).toEqual([
    'heddle.hold.opened',
    'heddle.hold.released',
  ]);
  expect(requests.map(({ body }) => body).join()).not.toContain('private');
});

test("a model call has its provider, model and tokens, beneath the caller's trace", async () => {
  const model = new LLMock({ port: 0 });
  model.on({}, { content: 'Fine.', usage: { prompt_tokens: 90, completion_tokens: 7, total_tokens: 97 } });
  await model.start();
  onTestFinished(() => model.stop());
  const config = `model: local/org/small\nproviders: {local: {type: openai-compatible, base_url: "${model.url}/v1"}}`;
  const [traceId, parentSpanId] = ['ab'.repeat(16), 'cd'.repeat(8)];
  const variables = { TRACEPARENT: `00-${traceId}-${parentSpanId}-01`, OTEL_SERVICE_NAME: 'nightly' };
  const { project, spans } = await collected({ '.heddle/config.yaml': config }, variables);
  expect((await project.run('review-only')).status).toBe('succeeded');
  expect(spans().at(-1)).toMatchObject({ traceId, parentSpanId, 'service.name': 'nightly' });
  expect(spans()[0]).toMatchObject({
    name: 'chat org/small',
    'gen_ai.provider.name': 'local',
    'gen_ai.usage.input_tokens': 90,
    'gen_ai.usage.output_tokens': 7,
  });
  expect(spans()[0]).not.toHaveProperty(['heddle.cost.usd']);
});

test('the command sends protobuf by default, and a collector that refuses is a warning and fails no run', async () => {
  const variables = { OTEL_EXPORTER_OTLP_PROTOCOL: '', OTEL_EXPORTER_OTLP_HEADERS: 'x-team=docs' };
  const p = await collected(nap, variables, 401);
  const { exit, stderr } = await p.heddle('run', 'w');
  expect(exit).toBe(0);
  expect(p.requests).toMatchObject([
    { url: '/v1/traces', headers: { 'content-type': 'application/x-protobuf', 'x-team': 'docs' } },
  ]);
  expect(stderr).toMatch(/not sent.*Unauthorized/);
});

test('a workflow test sends nothing, and neither does a run with the SDK disabled', async () => {
  const { project, requests } = await collected({ ...nap, '.heddle/tests/w.yaml': 'workflow: w' });
  expect((await project.test()).passed).toBe(true);
  vi.stubEnv('OTEL_SDK_DISABLED', 'TRUE');
  await project.run('w');
  expect(requests).toEqual([]);
});
