import { setTimeout as sleep } from 'node:timers/promises';
import type { Tool } from '@modelcontextprotocol/server';
import type { RunSummary } from '../journal/views.ts';
import { HeddleError } from '../program/errors.ts';
import { requireValid } from '../program/valid.ts';
import type { Project } from '../project/api.ts';
import type { JsonObject, Schema } from '../schema/json.ts';

const POLL_MS = 200;
const CANCEL_SECONDS = 10;
const RUN = { type: 'string', description: 'The id that a workflow tool gave.' };

function schemaOf(more?: JsonObject): Tool['inputSchema'] {
  return { type: 'object', properties: { run: RUN, ...more }, required: ['run'], additionalProperties: false };
}

const STATUS: Tool = {
  name: 'run_status',
  description: "Gives a run's status, what it waits for, and its outputs or its error.",
  inputSchema: schemaOf({
    wait_seconds: { type: 'number', minimum: 0, maximum: 50, description: 'How long to wait for it to stop.' },
  }),
  annotations: { readOnlyHint: true },
};

const CANCEL: Tool = {
  name: 'run_cancel',
  description: 'Stops a run for good. What it has changed stays changed.',
  inputSchema: schemaOf(),
};

export const RUN_TOOLS = [STATUS, CANCEL];

/** One state folder serves all of a user's projects, and a client gets only this one's runs, by their whole ids. */
async function ownRun(project: Project, run: string): Promise<RunSummary> {
  const summary = await project.summary(run);
  const isOwn =
    summary.workspace === project.root || (await project.runs({ text: run })).some((each) => each.run === run);
  if (isOwn && summary.run === run) return summary;
  throw new HeddleError('RUN-011', `This project has no run ${run}. Pass the whole id that a workflow tool gave.`);
}

async function stopped(project: Project, first: RunSummary, seconds: number, signal: AbortSignal): Promise<RunSummary> {
  let summary = first;
  for (const deadline = Date.now() + seconds * 1000; summary.status === 'running' && Date.now() < deadline; ) {
    await sleep(POLL_MS, undefined, { signal });
    summary = await project.summary(summary.run);
  }
  return summary;
}

export async function callRunTool(
  project: Project,
  tool: Tool,
  args: JsonObject,
  signal: AbortSignal,
): Promise<RunSummary> {
  requireValid(tool.inputSchema as Schema, args, `Invalid arguments for ${tool.name}`);
  const { run, wait_seconds: seconds = 0 } = args as { run: string; wait_seconds?: number };
  const summary = await ownRun(project, run);
  if (tool === STATUS) return stopped(project, summary, seconds, signal);
  return stopped(project, await project.cancel(run), CANCEL_SECONDS, signal);
}
